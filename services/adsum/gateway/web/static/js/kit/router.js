// Hash routes. A page is an async function from the route's parts to what the shell draws.

let routes, draw;
let visit = new AbortController();

/** `table` maps a pattern such as "/courses/:id" to a page. `show` draws a page's result. */
export function startRouter(table, show) {
  routes = Object.entries(table).map(([pattern, page]) => [
    new RegExp(`^${pattern.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`),
    page,
  ]);
  draw = show;
  addEventListener("hashchange", () => load(true));
  return load(true);
}

export const currentRoute = () => location.hash.slice(1) || "/";

export function go(route) {
  if (route === currentRoute()) return refresh();
  location.hash = route;
}

/** Goes there without leaving this address in the history. */
export function redirect(route) {
  history.replaceState(null, "", `#${route}`);
  return load(true);
}

/** Draws the page again with fresh data, where the reader is. */
export const refresh = () => load(false);

const STALE_MS = 5 * 60_000;

/** An installed app is resumed, not reloaded, and may have been left on yesterday's page. */
export function whenResumed(action, signal) {
  let seenAt = Date.now();
  const check = () => {
    if (document.hidden || Date.now() - seenAt < STALE_MS) return;
    seenAt = Date.now();
    action();
  };
  document.addEventListener("visibilitychange", check, { signal });
}

async function load(isArrival) {
  if (isArrival) for (const open of document.querySelectorAll("dialog")) open.close();
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [path, search] = currentRoute().split(/\?(.*)/);
  const [pattern, page] = routes.find(([each]) => each.test(path)) ?? [];
  const open = () => {
    const parts = Object.entries(pattern.exec(path).groups ?? {});
    const params = Object.fromEntries(
      parts.map(([name, part]) => [name, decodeURIComponent(part)]),
    );
    return page({ ...params, query: new URLSearchParams(search), signal });
  };
  await draw(page && open, { path, signal, isArrival });
}

/** A tag for paths, which escapes each value: a student's id may hold a slash. */
export const path = (strings, ...values) => String.raw(strings, ...values.map(encodeURIComponent));
