// Builds elements. A string becomes a text node, so users' text can never become markup.

const PROPERTIES = new Set(["value", "checked", "selected"]);

export const h = (tag, ...rest) => build((name) => document.createElement(name), tag, rest);

export const svg = (tag, ...rest) =>
  build((name) => document.createElementNS("http://www.w3.org/2000/svg", name), tag, rest);

/** `tag` may carry classes, as in "p.muted". Attributes are optional, and come first. */
function build(create, tag, rest) {
  const [name, ...classes] = tag.split(".");
  const element = create(name);
  element.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.append(...nodes(rest));
  for (const [key, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") setStyle(element, value);
    else if (PROPERTIES.has(key)) element[key] = value;
    else if (key.startsWith("aria-")) element.setAttribute(key, value);
    else if (value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  return element;
}

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child != null && child !== false && child !== "");
}

/** The content security policy forbids a `style` attribute, and allows this. */
export function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

const FOCUSABLE = "a[href], button:not(:disabled), input, select, textarea, [tabindex]";
const identity = (element) =>
  element.dataset.key ?? element.getAttribute("aria-label") ?? element.textContent;

/** Replaces the children. Focus stays on the same control, or the one that took its place. */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const place = [...parent.querySelectorAll(FOCUSABLE)].indexOf(focused);
  parent.replaceChildren(...nodes(children));
  if (place < 0) return parent;
  const controls = [...parent.querySelectorAll(FOCUSABLE)];
  const candidates = [focused, controls[place], ...controls];
  const same = candidates.find((each) => each?.isConnected && identity(each) === identity(focused));
  const next = same ?? controls[place] ?? controls.at(-1) ?? document.querySelector("h1");
  next?.focus({ preventScroll: true });
  return parent;
}

let lastId = 0;
export const newId = () => `id-${++lastId}`;
