// The parts that pages are made of.

import { fill, h } from "./dom.js";
import { matches } from "./format.js";
import { Problem } from "./http.js";
import { icon } from "./icons.js";
import { toastProblem } from "./toasts.js";

export function report(error) {
  if (!(error instanceof Problem)) reportError(error);
  toastProblem(error instanceof Problem ? error.message : "Something went wrong. Try again.");
}

/** Runs an action once at a time, shows that the control is busy, and reports a failure. */
export async function whileBusy(control, action) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await action();
  } catch (error) {
    report(error);
  } finally {
    control.ariaDisabled = null;
  }
}

/** `kind` is any of primary, danger, quiet, small and wide, joined by dots. */
export function button(label, action, { kind = "", symbol, ...attributes } = {}) {
  const element = h(
    `button.button.${kind}`,
    { type: "button", ...attributes },
    symbol && icon(symbol),
    label,
  );
  element.addEventListener("click", () => whileBusy(element, action));
  return element;
}

/** For a control whose place another takes: a double tap must not answer the next question too. */
export function singleTaps(element) {
  element.addEventListener(
    "click",
    (event) => event.detail > 1 && event.stopImmediatePropagation(),
    true,
  );
  return element;
}

export const iconButton = (symbol, label, action, attributes) =>
  button(null, action, {
    kind: "quiet.square",
    symbol,
    "aria-label": label,
    title: label,
    ...attributes,
  });

export const linkButton = (label, href, { kind = "", symbol } = {}) =>
  h(`a.button.${kind}`, { href }, symbol && icon(symbol), label);

/** Opens the file chooser or, with `capture`, the camera. It must be called from a tap. */
export function chooseFiles(attributes) {
  return new Promise((resolve) => {
    const input = h("input", { type: "file", hidden: true, ...attributes });
    const finish = () => {
      resolve([...input.files]);
      input.remove();
    };
    input.onchange = input.oncancel = finish;
    // Safari forgets an input that is not in the document.
    document.body.append(input);
    input.click();
  });
}

/** `tone` is good, warn, bad, info or plain. Words and a shape say what the colour says. */
export const badge = (label, tone = "plain", symbol = null) =>
  h(`span.badge.${tone}`, symbol && icon(symbol), label);

const NOTE_SYMBOLS = { good: "check", warn: "alert", bad: "alert", info: "info" };

export const note = (tone, text, ...actions) =>
  h(`div.note.${tone}`, icon(NOTE_SYMBOLS[tone]), h("div.grow", text), actions);

export const empty = (symbol, title, text, ...actions) =>
  h("div.card.empty", icon(symbol), h("p.title", title), text && h("p.muted", text), actions);

export const section = (title, actions, ...content) =>
  h("section", h("div.heading", h("h2", title), h("div.actions", actions)), content);

export const card = (...content) => h("div.card.padded.stack", content);

export const actions = (...controls) => h("div.actions", controls);

export const list = (rows, none) =>
  rows.length ? h("ul.card.list", rows) : none && h("p.card.padded.muted", none);

/** A row that is a link (`href`), a button (`action`), or neither and may hold buttons in `end`. */
export function row({ start, title, detail, end, href, action, key }) {
  const text = h("span.grow", h("span.title", title), detail && h("span.detail", detail));
  const parts = [start, text, end && h("span.end", end)];
  if (href) return h("li", h("a.row", { href }, parts, icon("forward")));
  if (!action) return h("li", h("div.row", parts));
  const control = h("button.row", { type: "button", "data-key": key }, parts);
  control.addEventListener("click", () => whileBusy(control, action));
  return h("li", control);
}

export const tile = (symbol) => h("span.tile", icon(symbol));

export function initials(name) {
  const letters = name
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((word) => [...word][0]);
  const shown = letters.length > 1 ? letters[0] + letters.at(-1) : letters[0];
  return h("span.avatar", { "aria-hidden": true }, shown?.toUpperCase());
}

export const stats = (...pairs) =>
  h(
    "dl.card.stats",
    pairs.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );

export const facts = (pairs) =>
  h(
    "dl.facts",
    Object.entries(pairs).map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );

export const progress = (label, value) => h("progress", { "aria-label": label, max: 1, value });

/** `rows` hold cells; the first of each names its row. */
export function table(label, headings, rows) {
  const head = h(
    "tr",
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const body = rows.map(([name, ...cells]) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      cells.map((cell) => h("td", cell)),
    ),
  );
  const region = { role: "region", "aria-label": label, tabindex: 0 };
  return h("div.card.scroller", region, h("table", h("thead", head), h("tbody", body)));
}

const SHOWN_AT_ONCE = 50;

/** Draws a long array a part at a time. `memory` keeps the place from one drawing to the next. */
export function inParts(items, draw, atOnce = SHOWN_AT_ONCE, memory = {}) {
  const holder = h("div.stack");
  const show = (shown) => {
    memory.shown = shown;
    const more = () => show(shown + 4 * atOnce);
    const rest = items.length - shown;
    return fill(
      holder,
      draw(items.slice(0, shown)),
      rest > 0 && button(`Show more (${rest})`, more),
    );
  };
  return show(memory.shown ?? atOnce);
}

export const searchBox = (label, onSearch) =>
  h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    oninput: (event) => onSearch(event.target.value),
  });

/** A list with a search box over it. `more` gives what a search shows under the list. */
export function searchable(label, items, textOf, drawRow, { none = "Nobody matches.", more } = {}) {
  const results = h("div.stack");
  const show = (search) => {
    const found = items.filter((item) => matches(search, textOf(item)));
    fill(
      results,
      inParts(found, (part) => list(part.map(drawRow), none), 25),
      more?.(search),
    );
  };
  show("");
  return h("div.stack", searchBox(label, show), results);
}
