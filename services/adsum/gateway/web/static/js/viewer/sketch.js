// Draws one box on a photo: by a drag, by a tap, or with the arrow keys.

import { h, setStyle } from "../kit/dom.js";
import { clamp, middleOf } from "./zoom.js";

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const SLIP = 8;
const FIRST_SIDE = 48;

export const placed = ([x, y, width, height], photo) => ({
  left: `${(100 * x) / photo.width}%`,
  top: `${(100 * y) / photo.height}%`,
  width: `${(100 * width) / photo.width}%`,
  height: `${(100 * height) / photo.height}%`,
});

/** Gives a function that reads the box, in the photo's pixels. It lasts until `signal` ends it. */
export function sketch({ frame, stage, photo, signal, onEnter }) {
  const element = h("button.box.draft", {
    "aria-label": "New box. Arrow keys move it, Shift and arrows resize it, Enter uses it.",
  });
  const scale = () => photo.width / stage.clientWidth;
  const inPhoto = ({ x, y }) => {
    const corner = stage.getBoundingClientRect();
    return [
      clamp((x - corner.x) * scale(), 0, photo.width),
      clamp((y - corner.y) * scale(), 0, photo.height),
    ];
  };
  let box;

  function centre([x, y], wanted, high = wanted) {
    const [width, height] = [clamp(wanted, 8, photo.width), clamp(high, 8, photo.height)];
    box = [
      clamp(x - width / 2, 0, photo.width - width),
      clamp(y - height / 2, 0, photo.height - height),
      width,
      height,
    ];
    setStyle(element, placed(box, photo));
  }

  let start;
  const listen = (type, listener) => stage.addEventListener(type, listener, { signal });
  listen("pointerdown", (event) => {
    start = event.isPrimary ? event : null;
    if (!start) return;
    stage.setPointerCapture(event.pointerId);
    centre(inPhoto(event), box[2], box[3]);
  });
  listen("pointermove", (event) => {
    event.preventDefault();
    if (!start || Math.hypot(event.x - start.x, event.y - start.y) < SLIP) return;
    const [[left, top], [right, bottom]] = [inPhoto(start), inPhoto(event)];
    centre(
      [(left + right) / 2, (top + bottom) / 2],
      Math.abs(right - left),
      Math.abs(bottom - top),
    );
  });
  listen("lostpointercapture", () => (start = null));
  listen("keydown", (event) => {
    if (event.key === "Enter") onEnter();
    else if (event.key in ARROWS) nudge(ARROWS[event.key], event.shiftKey);
    else return;
    event.preventDefault();
  });

  function nudge([across, down], resizes) {
    const [x, y, width, height] = box;
    const step = width / 5;
    if (resizes)
      centre(
        [x + width / 2, y + height / 2],
        width + (across - down) * step,
        height + (across - down) * step,
      );
    else centre([x + width / 2 + across * step, y + height / 2 + down * step], width, height);
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  centre(inPhoto(middleOf(frame)), FIRST_SIDE * scale());
  stage.append(element);
  element.focus({ preventScroll: true });
  signal.addEventListener("abort", () => element.remove());
  return () => box.map(Math.round);
}
