// A photo with a box on each face. It is one stop for Tab; the arrow keys go from face to face.

import { fill, h } from "../kit/dom.js";
import { loadInto } from "../kit/pictures.js";
import { actions, button, iconButton, report } from "../kit/widgets.js";
import { ARROWS, placed, sketch } from "./sketch.js";
import { middleOf, zoomable } from "./zoom.js";

const PREVIEW_SIDE = 2048;
const FINGER = 24;
const STEP = 1.8;

/** `onPick` is given a face's id, and `onDraw` a box. `legend` holds [kind, label] pairs. */
export function createViewer({ photo, fullUrl, legend = [], drawLabel, onPick, onDraw }) {
  const image = h("img", { alt: "The class", decoding: "async" });
  const boxes = h("div");
  const stage = h("div.stage", image, boxes);
  const frame = h(
    "div.frame",
    { role: "group", "aria-label": "Photo. Arrow keys go from face to face; plus and minus zoom." },
    stage,
  );
  const sketching = h("div.sketching", { hidden: true });
  let drawing = null;
  let currentId, drawn;

  const previewWidth =
    photo.width * Math.min(1, PREVIEW_SIDE / Math.max(photo.width, photo.height));
  let isSharpest = previewWidth === photo.width;
  const zoomBy = zoomable(frame, stage, photo.width / photo.height, (width) => {
    if (isSharpest || width * devicePixelRatio < 1.5 * previewWidth) return;
    isSharpest = true;
    preview.then(() => loadInto(image, fullUrl));
  });
  const preview = loadInto(image, photo.preview_url);

  const toggleDrawing = () => (drawing ? stopDrawing() : startDrawing());
  const drawButton = button("Draw", toggleDrawing, {
    kind: "quiet.small",
    symbol: "draw",
    "aria-label": drawLabel,
    "aria-pressed": false,
  });
  const tools = h(
    "div.tools",
    h(
      "div.legend.grow",
      legend.map(([kind, label]) => h(`span.key.${kind}`, label)),
    ),
    drawButton,
    iconButton("dash", "Zoom out", () => zoomBy(1 / STEP)),
    iconButton("add", "Zoom in", () => zoomBy(STEP)),
  );
  const element = h("div.card.viewer", frame, tools, sketching);

  frame.addEventListener("click", (event) => {
    if (drawing) return;
    // A face in the back row is smaller than a fingertip.
    const box =
      event.target.closest(".box") ??
      nearest((at) => Math.hypot(at.x - event.x, at.y - event.y), FINGER);
    if (!box) return;
    box.focus({ preventScroll: true });
    Promise.resolve(onPick(box.dataset.key)).catch(report);
  });
  boxes.addEventListener("focusin", ({ target }) => {
    currentId = target.dataset.key;
    for (const box of boxes.children) box.tabIndex = box === target ? 0 : -1;
  });
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const factor = { "+": STEP, "=": STEP, "-": 1 / STEP }[event.key];
    if (factor) zoomBy(factor, frame.contains(event.target) ? middleOf(event.target) : undefined);
    else if (event.key === "Escape" && drawing) stopDrawing();
    else if (event.key in ARROWS && boxes.contains(event.target))
      stepFrom(middleOf(event.target), ARROWS[event.key]);
    else return;
    event.preventDefault();
  });

  function nearest(distanceTo, within = Infinity) {
    const measured = [...boxes.children].map((box) => [distanceTo(middleOf(box)), box]);
    return measured.filter(([distance]) => distance < within).sort((a, b) => a[0] - b[0])[0]?.[1];
  }

  function stepFrom(from, [across, down]) {
    nearest(({ x, y }) => {
      const ahead = (x - from.x) * across + (y - from.y) * down;
      const aside = Math.abs((x - from.x) * down + (y - from.y) * across);
      return ahead > 0 ? ahead + 3 * aside : Infinity;
    })?.focus();
  }

  function startDrawing() {
    drawing = new AbortController();
    const use = () => {
      const box = read();
      stopDrawing();
      return onDraw(box);
    };
    const read = sketch({
      frame,
      stage,
      photo,
      signal: drawing.signal,
      onEnter: () => use().catch(report),
    });
    fill(
      sketching,
      h("p.hint", "Drag round the face, or tap it. Zoom in first if it is small."),
      actions(
        button("Cancel", stopDrawing, { kind: "wide" }),
        button("Use this box", use, { kind: "primary.wide" }),
      ),
    );
    showDrawing();
  }

  function stopDrawing() {
    drawing.abort();
    drawing = null;
    drawButton.focus({ preventScroll: true });
    showDrawing();
  }

  function showDrawing() {
    element.classList.toggle("drawing", Boolean(drawing));
    drawButton.ariaPressed = String(Boolean(drawing));
    sketching.hidden = !drawing;
  }

  /** Each face has an `id`, a `box`, a `kind`, a `label` to be read out, and maybe a `name` to show. */
  function showFaces(faces) {
    if (JSON.stringify(faces) === drawn) return;
    drawn = JSON.stringify(faces);
    const stop = faces.find((face) => face.id === currentId) ?? faces[0];
    frame.tabIndex = stop ? -1 : 0;
    fill(
      boxes,
      faces.map((face) =>
        h(
          `button.box.${face.kind}`,
          {
            "data-key": face.id,
            "aria-label": face.label,
            tabindex: face === stop ? 0 : -1,
            style: placed(face.box, photo),
          },
          face.name && h("span", face.name),
        ),
      ),
    );
  }

  function reveal(faceId) {
    const box = [...boxes.children].find((each) => each.dataset.key === faceId);
    zoomBy(frame.clientWidth / 5 / box.offsetWidth);
    box.scrollIntoView({ block: "center", inline: "center" });
    box.focus({ preventScroll: true, focusVisible: true });
  }

  return { element, showFaces, reveal };
}

/** Buttons that choose among a session's photos. */
export const photoTabs = (photos, shownId, show) =>
  photos.length > 1 &&
  h(
    "div.tabs",
    { role: "group", "aria-label": "Photos" },
    photos.map((photo, place) =>
      h(
        "button",
        { "aria-pressed": photo.id === shownId, onclick: () => show(photo.id) },
        `Photo ${place + 1}`,
      ),
    ),
  );
