// Photos and faces. They need a token, so each is fetched as it nears the screen and shown as a blob.

import { blob } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { singleTaps } from "./widgets.js";

const fetched = new Map();
const waiting = new WeakMap();

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      waiting.get(target)();
    }
  },
  { rootMargin: "300px" },
);

export function prefetch(url) {
  if (!fetched.has(url))
    fetched.set(
      url,
      blob(url).then(URL.createObjectURL, () => null),
    );
}

/** A picture that cannot be had stays blank, and is asked for again when it is next drawn. */
export async function loadInto(image, url) {
  prefetch(url);
  const pending = fetched.get(url);
  const source = await pending;
  if (fetched.get(url) !== pending) return;
  if (source) image.src = source;
  else fetched.delete(url);
}

/** No face stays in memory after the page that showed it. */
export function forgetPictures() {
  watcher.disconnect();
  for (const source of fetched.values()) source.then(URL.revokeObjectURL);
  fetched.clear();
}

function framed(url, style) {
  if (!url) return h("span.face", icon("person"));
  const image = h("img", { alt: "", style });
  const frame = h("span.face", image);
  const load = () => loadInto(image, url);
  if (fetched.has(url)) load();
  else {
    waiting.set(frame, load);
    watcher.observe(frame);
  }
  return frame;
}

export const portrait = (url) => framed(url);

/** The square at (x, y) of a picture that is `width` wide, all in any one unit. */
function square(url, width, x, y, side) {
  const share = (length) => `${(100 * length) / side}%`;
  return framed(url, { width: share(width), left: share(-x), top: share(-y) });
}

export const sheetTile = (url, tile, columns) =>
  square(url, columns, tile % columns, Math.floor(tile / columns), 1);

export function cutOut(photo, [x, y, width, height]) {
  const side = 1.25 * Math.max(width, height);
  return square(
    photo.preview_url,
    photo.width,
    x + (width - side) / 2,
    y + (height - side) / 2,
    side,
  );
}

/** Each is [face, caption]. */
export const figures = (pairs, kind = "") =>
  h(
    `div.figures.${kind}`,
    pairs.filter(Boolean).map(([face, caption]) => h("figure", face, h("figcaption", caption))),
  );

/** A card that puts faces side by side and asks for a decision. */
export const question = ({ faces, title, detail, more, answers }) =>
  h(
    "li.card.question",
    faces,
    h("div.grow", h("h3.title", title), h("span.detail", detail)),
    more,
    singleTaps(h("div.buttons", answers)),
  );
