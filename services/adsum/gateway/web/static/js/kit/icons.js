import { svg } from "./dom.js";

const RING = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0";

// Strokes on a grid of 24.
const PATHS = {
  add: "M12 5v14M5 12h14",
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.3v.2",
  back: "m15 5-7 7 7 7",
  calendar: "M4 6h16v14H4zM4 10.5h16M8 3.5v4M16 3.5v4",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM8.5 13a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0",
  chart: "M4 4v16h16M8 15l4-5 3 3 5-6",
  check: "m5 12.5 4.5 4.5L19 7.5",
  clock: `${RING}M12 7v5l3 2`,
  course: "M12 7c-2-2-5-2-9-2v13c4 0 7 0 9 2 2-2 5-2 9-2V5c-4 0-7 0-9 2v13",
  cross: "m6 6 12 12M18 6 6 18",
  dash: "M6 12h12",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  draw: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M12 9v6M9 12h6",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  face: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M9 9.5v1M15 9.5v1M9 14.5q3 2.5 6 0",
  forward: "m9 5 7 7-7 7",
  image: "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9v.2",
  inbox: "M3 13 6 5h12l3 8v6H3zM3 13h5l1.5 2.5h5L16 13h5",
  info: `${RING}M12 11v5.5M12 7.7v.2`,
  key: "M3 15.5a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M11 12l9-8.5M16.5 7l3 3",
  link: "m9 15 6-6M11 6.5l1-1a4.6 4.6 0 0 1 6.5 6.5l-1 1M13 17.5l-1 1A4.6 4.6 0 0 1 5.5 12l1-1",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6v.1M4.5 12v.1M4.5 18v.1",
  mail: "M3 5h18v14H3zM3 7l9 6.5L21 7",
  more: "M11 5a1 1 0 1 0 2 0 1 1 0 1 0-2 0M11 12a1 1 0 1 0 2 0 1 1 0 1 0-2 0M11 19a1 1 0 1 0 2 0 1 1 0 1 0-2 0",
  people:
    "M5.5 8a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0M2.5 20c0-7 13-7 13 0M16 4.8a3.4 3.4 0 0 1 0 6.4M18 15q3.5 1.2 3.5 5",
  person: "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4.5 20.5c0-7.5 15-7.5 15 0",
  question: "M8 9a4 4 0 1 1 5.8 3.6c-1.3.7-1.8 1.3-1.8 2.6M12 19v.2",
  settings:
    "M4 7h9M17 7h3M4 17h3M11 17h9M13 7a2 2 0 1 0 4 0 2 2 0 1 0-4 0M7 17a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  shield: "M12 3 4.5 6v6c0 4.5 3 7.5 7.5 9 4.5-1.5 7.5-4.5 7.5-9V6z",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M8 4 4 8.5 8 13M4 8.5h10a5.5 5.5 0 0 1 0 11h-4",
  upload: "M12 16V5M7.5 9 12 4.5 16.5 9M5 20h14",
  video: "M3 6h13v12H3zM16 10.5 21 7v10l-5-3.5",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
