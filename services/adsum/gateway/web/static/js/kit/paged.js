// A list that may be too long to fetch whole, read a page at a time.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { button, list } from "./widgets.js";

export async function pagedList(path, query, drawRow, none) {
  const holder = h("div.stack");
  const rows = [];
  async function more(cursor) {
    const { items, next } = await get(path, { ...query, limit: 50, cursor });
    rows.push(...items.map(drawRow));
    return fill(holder, list(rows, none), next && button("Show more", () => more(next)));
  }
  return more();
}
