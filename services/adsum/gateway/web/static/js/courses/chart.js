// The attendance rate of each closed session, as a line.

import { h, svg } from "../kit/dom.js";
import { count, percent, shortDay } from "../kit/format.js";

const HEIGHT = 160;
const MARGIN = { left: 38, right: 10, top: 10, bottom: 24 };
const MOST_DOTS = 40;

/** `tallies` are in order of time, and each has a rate. */
export function trendChart(tallies, threshold) {
  // Drawn near its real size, so that its text is too.
  const width = Math.min(innerWidth - 64, 700);
  const [left, right, floor] = [MARGIN.left, width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const x = (place) =>
    left + (right - left) * (tallies.length > 1 ? place / (tallies.length - 1) : 0.5);
  const y = (rate) => floor - ((floor - MARGIN.top) * rate) / 100;
  const across = (kind, rate) =>
    svg(`line.${kind}`, { x1: left, x2: right, y1: y(rate), y2: y(rate) });
  const text = (words, at, level, anchor) =>
    svg("text", { x: at, y: level, "text-anchor": anchor }, words);
  const points = tallies.map(({ rate }, place) => `${x(place)},${y(rate)}`).join(" ");
  const said = ({ session, rate }) => `${percent(rate)} on ${shortDay(session.starts_at)}`;
  const [first, last] = [tallies[0], tallies.at(-1)];
  const lowest = tallies.reduce((low, each) => (each.rate < low.rate ? each : low));
  const label = `Attendance over ${count(tallies.length, "session")}: first ${said(first)}, last ${said(last)}, lowest ${said(lowest)}.`;
  return h(
    "div.card.padded",
    svg(
      "svg.chart",
      { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": label },
      [0, 50, 100].map((rate) => [
        across("rule", rate),
        text(percent(rate), left - 8, y(rate) + 4, "end"),
      ]),
      across("threshold", threshold),
      text(percent(threshold), right, y(threshold) + 14, "end"),
      svg("polygon.area", {
        points: `${x(0)},${floor} ${points} ${x(tallies.length - 1)},${floor}`,
      }),
      svg("polyline.trend", { points }),
      tallies.length <= MOST_DOTS &&
        tallies.map((each, place) =>
          svg("circle", { cx: x(place), cy: y(each.rate), r: 3.5 }, svg("title", said(each))),
        ),
      text(
        shortDay(first.session.starts_at),
        x(0),
        HEIGHT - 4,
        tallies.length > 1 ? "start" : "middle",
      ),
      tallies.length > 1 && text(shortDay(last.session.starts_at), right, HEIGHT - 4, "end"),
    ),
  );
}
