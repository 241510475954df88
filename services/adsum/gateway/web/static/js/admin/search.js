import { h } from "../kit/dom.js";
import { go } from "../kit/router.js";

/** A search that the server runs. Its words go in the address, so Back returns to the results. */
export function searchForm(label, route, value) {
  const input = h("input.grow", { type: "search", placeholder: label, "aria-label": label, value });
  const onsubmit = (event) => {
    event.preventDefault();
    go(`${route}?${new URLSearchParams({ search: input.value.trim() })}`);
  };
  return h("form.actions", { role: "search", onsubmit }, input, h("button.button", "Search"));
}
