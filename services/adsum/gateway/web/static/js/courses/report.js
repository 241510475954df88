import { all, download, get } from "../kit/api.js";
import { ask, confirm, menu } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { byName, joined, percent, shortDay, when } from "../kit/format.js";
import { go, path } from "../kit/router.js";
import { statusBadge, statusMark } from "../kit/statuses.js";
import {
  actions,
  badge,
  button,
  empty,
  inParts,
  list,
  row,
  section,
  stats,
  table,
} from "../kit/widgets.js";
import { trendChart } from "./chart.js";
import { courseTab } from "./frame.js";

const THRESHOLD = 75;

export const reportPage = courseTab("Report", async (course, { query }) => {
  const below = Number(query.get("below")) || THRESHOLD;
  const [report, grid] = await Promise.all([get(`${course.path}/report`), loadGrid(course)]);
  const rated = report.sessions.filter((tally) => tally.rate != null);
  if (!rated.length)
    return empty("chart", "Nothing to report yet", "A session counts once its register is closed.");
  const under = report.students
    .filter(({ rate, former }) => !former && rate != null && rate < below)
    .sort((a, b) => a.rate - b.rate);
  const studentHref = (student) => path`#/courses/${course.id}/students/${student.student_id}`;
  const underRow = (student) =>
    row({
      title: student.name,
      detail: joined(
        student.student_id,
        `absent from ${student.absent} of ${student.absent + student.present + student.late}`,
      ),
      end: badge(percent(student.rate), "bad"),
      href: studentHref(student),
    });
  return [
    stats(
      ["Attendance", percent(report.overall.rate)],
      ["Sessions", report.sessions.length],
      [`Under ${percent(below)}`, under.length],
    ),
    section(
      "Trend",
      button("Export", () => offerExports(course, below), {
        kind: "small.soft",
        symbol: "download",
      }),
      trendChart(rated, below),
    ),
    section(
      `Students under ${percent(below)}`,
      button("Change threshold", () => chooseThreshold(course, below), { kind: "small.quiet" }),
      inParts(under, (part) => list(part.map(underRow), "Nobody."), 5),
    ),
    section(
      "Students by sessions",
      null,
      actions(["present", "late", "excused", "absent"].map(statusBadge)),
      gridTable(grid, studentHref),
    ),
  ];
});

async function loadGrid(course) {
  const address = `${course.path}/report/grid`;
  const first = await get(address, { limit: 1000 });
  const rest = first.next ? await all(address, { cursor: first.next }) : [];
  return { sessions: first.sessions, students: [...first.items, ...rest].sort(byName) };
}

function gridTable({ sessions, students }, studentHref) {
  const held = sessions
    .map((session, place) => ({ ...session, place }))
    .filter((session) => session.state === "closed");
  const headings = held.map(({ id, starts_at }) =>
    h("a", { href: `#/sessions/${id}`, title: when(starts_at) }, shortDay(starts_at)),
  );
  const cells = (student) => [
    h("a", { href: studentHref(student) }, student.name),
    percent(student.rate),
    ...held.map(({ place }) => student.statuses[place] && statusMark(student.statuses[place])),
  ];
  return inParts(students, (part) =>
    table("Each student in each session", ["Student", "Rate", ...headings], part.map(cells)),
  );
}

async function chooseThreshold(course, value) {
  const fields = [
    {
      name: "below",
      label: "Rate, in percent",
      type: "number",
      value,
      attributes: { min: 1, max: 100, step: "any" },
    },
  ];
  const below = await ask("List students under", {
    fields,
    label: "Show",
    submit: (values) => values.below,
  });
  if (below) go(`${course.path}/report?below=${below}`);
}

function offerExports(course, below) {
  const file = (label, name, query) => [
    "download",
    label,
    () => download(`${course.path}/${name}`, query),
  ];
  return menu("Export", [
    file("Students by sessions, XLSX", "attendance.xlsx"),
    file("Students by sessions, CSV", "attendance.csv"),
    file(`Students under ${percent(below)}, XLSX`, "report.xlsx", { below }),
    file(`Students under ${percent(below)}, CSV`, "report.csv", { below }),
    ...["Canvas", "Moodle", "Blackboard", "Brightspace"].map((lms) => [
      "download",
      `Grades for ${lms}`,
      () => downloadGrades(course, lms),
    ]),
    file("Canvas Roll Call report", "roll-call.csv"),
  ]);
}

async function downloadGrades(course, lms) {
  const address = `${course.path}/gradebook/${lms.toLowerCase()}`;
  try {
    await download(address);
  } catch (error) {
    if (error.status !== 409) throw error;
    if (await confirm(`${lms} would not find everyone`, error.message, "Leave them out", "primary"))
      await download(address, { skip_unknown: true });
  }
}
