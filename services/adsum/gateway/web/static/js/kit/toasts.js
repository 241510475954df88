// Short messages at the foot of the screen, which screen readers announce.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = 5000;
let timer;

export function dismissToast() {
  clearTimeout(timer);
  fill(document.getElementById("toasts"));
}

function show(element) {
  clearTimeout(timer);
  fill(document.getElementById("toasts"), element);
}

export function toast(message) {
  show(h("div.toast", icon("check"), h("span", message)));
  timer = setTimeout(dismissToast, SHOWN_MS);
}

/** It stays until it is dismissed. */
export function toastProblem(message) {
  const close = h("button", { "aria-label": "Dismiss", onclick: dismissToast }, icon("cross"));
  show(h("div.toast.problem", icon("alert"), h("span", message), close));
}
