// Zooms by widening the stage inside a frame that scrolls, so panning is the browser's own.

import { setStyle } from "../kit/dom.js";

const MOST = 16;

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** `ratio` is the photo's width over its height. At zoom 1 all of it is in view. */
export function zoomable(frame, stage, ratio, onZoom) {
  let zoom = 1;
  const layOut = () => {
    setStyle(stage, { width: `calc(${zoom} * min(100%, 62vh * ${ratio}))`, "aspect-ratio": ratio });
    // A wide photo is only a strip on a phone, so its frame grows as it is enlarged.
    setStyle(frame, { "aspect-ratio": Math.min(ratio, Math.max(ratio / zoom, 1.2)) });
  };

  /** The point of the photo that is under `at` stays there. */
  function zoomBy(factor, at = middleOf(frame)) {
    const before = stage.getBoundingClientRect();
    const [across, down] = [(at.x - before.x) / before.width, (at.y - before.y) / before.height];
    zoom = clamp(zoom * factor, 1, MOST);
    layOut();
    const after = stage.getBoundingClientRect();
    frame.scrollBy(after.x + across * after.width - at.x, after.y + down * after.height - at.y);
    onZoom(after.width);
  }

  layOut();
  onPinch(frame, zoomBy);
  dragToScroll(frame);
  frame.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      zoomBy(Math.exp(-clamp(event.deltaY, -30, 30) / 100), event);
    },
    { passive: false },
  );
  return zoomBy;
}

export function middleOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

function onPinch(frame, zoomBy) {
  let last;
  const follow = (event) => {
    if (event.touches.length !== 2) return (last = null);
    if (event.cancelable) event.preventDefault();
    const [a, b] = event.touches;
    const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    const now = { spread, x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 };
    if (last && event.type === "touchmove") {
      frame.scrollBy(last.x - now.x, last.y - now.y);
      zoomBy(spread / last.spread, now);
    }
    last = now;
  };
  for (const type of ["touchstart", "touchmove", "touchend"])
    frame.addEventListener(type, follow, { passive: false });
}

const SLIP = 5;

function dragToScroll(frame) {
  let dragged = 0;
  frame.addEventListener("pointerdown", () => (dragged = 0), true);
  frame.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1 || event.defaultPrevented) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    frame.scrollBy(-event.movementX, -event.movementY);
  });
  // The click that ends a drag chooses no face.
  frame.addEventListener(
    "click",
    (event) => event.detail && dragged > SLIP && event.stopPropagation(),
    true,
  );
}
