// Modal sheets. The browser's <dialog> holds the focus, and gives it back on Escape.

import { fill, h, newId } from "./dom.js";
import { form } from "./forms.js";
import { icon } from "./icons.js";
import { refresh } from "./router.js";
import { button, facts, iconButton, list, note, row } from "./widgets.js";

/** `draw` is given the function that closes the dialog, whose argument is the result. */
export function dialog(title, draw) {
  return new Promise((resolve) => {
    const id = newId();
    // It resolves within the tap, since Safari opens a camera from nowhere else.
    const close = (result) => {
      element.close();
      element.remove();
      resolve(result);
    };
    const body = h("div.body.stack", draw(close));
    const header = h(
      "header",
      h("h2", { id }, title),
      iconButton("cross", "Close", () => close()),
    );
    const element = h("dialog", { "aria-labelledby": id }, header, body);
    element.addEventListener("close", () => close());
    document.body.append(element);
    element.showModal();
    body.querySelector("form :is(input, select, textarea)")?.focus();
  });
}

export function confirm(title, text, label, kind = "danger") {
  return dialog(title, (close) => [
    typeof text === "string" ? h("p", text) : text,
    h(
      "div.buttons",
      button("Cancel", () => close(false)),
      button(label, () => close(true), { kind }),
    ),
  ]);
}

/** Gives what `submit` gave (or true), and nothing if the user left. */
export function ask(title, { intro, submit, ...options }) {
  return dialog(title, (close) => [
    intro && h("div.muted", intro),
    form({ ...options, submit: async (values) => close((await submit(values)) ?? true) }),
  ]);
}

/** `ask`, and then draw the page again. */
export async function edit(title, options) {
  const result = await ask(title, options);
  if (result) await refresh();
  return result;
}

/** `confirm`, act, and draw the page again. */
export async function remove(title, text, action, label = "Delete") {
  if (!(await confirm(title, text, label))) return;
  await action();
  await refresh();
}

/** Each choice is [symbol, label, action]. */
export async function menu(title, choices, intro) {
  const action = await dialog(title, (close) => [
    intro,
    list(
      choices
        .filter(Boolean)
        .map(([symbol, label, chosen]) =>
          row({ start: icon(symbol), title: label, action: () => close(chosen) }),
        ),
    ),
  ]);
  await action?.();
}

export const menuButton = (title, choices) =>
  iconButton("more", `Options for ${title}`, () => menu(title, choices));

/** A value that is shown to be pasted somewhere else. */
export function copyable(value) {
  const text = h("code.grow", value);
  async function copy() {
    getSelection().selectAllChildren(text);
    // Where the clipboard is forbidden, as in most frames, the text is left selected.
    await navigator.clipboard?.writeText(value).then(
      () => fill(control, "Copied"),
      () => {},
    );
  }
  const control = button("Copy", copy, { kind: "small", "aria-live": "polite" });
  return h("span.copyable", text, control);
}

export const showSecret = (title, label, secret, warning = "Copy it now. It is not shown again.") =>
  dialog(title, () => [note("warn", warning), facts({ [label]: copyable(secret) })]);
