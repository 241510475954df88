// The frame round every page: its heading, the main navigation, and what a failure looks like.

import { isAdmin, isStaff, isStudent, loadMe, me } from "./account/me.js";
import { signInPage } from "./account/sign-in.js";
import { hasSignedIn } from "./kit/credentials.js";
import { fill, h } from "./kit/dom.js";
import { Problem } from "./kit/http.js";
import { icon } from "./kit/icons.js";
import { forgetPictures } from "./kit/pictures.js";
import { refresh } from "./kit/router.js";
import { dismissToast } from "./kit/toasts.js";
import { button, empty, linkButton } from "./kit/widgets.js";
import { openOutbox } from "./today/outbox.js";

const main = document.querySelector("main");
const [places, top, body] = ["places", "top", "page"].map((id) => document.getElementById(id));
const logo = () => h("img", { src: new URL("../icons/icon.svg", import.meta.url), alt: "" });

/** A page gives its `title` and `content`, and may give `subtitle`, `back`, `actions` and `layout`. */
export async function showPage(open, { path, signal, isArrival }) {
  main.ariaBusy = "true";
  if (isArrival) forgetPictures();
  const page = await resolve(open, path).catch((error) => signal.aborted || failurePage(error));
  if (signal.aborted) return;
  document.title = page.layout === "narrow" ? page.title : `${page.title} · Adsum`;
  main.className = page.layout ?? "";
  main.ariaBusy = null;
  drawPlaces(page, path);
  fill(
    top,
    page.layout === "narrow" && logo(),
    page.back &&
      h("a.button.quiet.square", { href: `#${page.back}`, "aria-label": "Back" }, icon("back")),
    h("div.grow", h("h1", { tabindex: -1 }, page.title), page.subtitle && h("p", page.subtitle)),
    page.actions,
  );
  fill(body, page.content);
  if (isArrival) {
    dismissToast();
    scrollTo(0, 0);
    top.querySelector("h1").focus({ preventScroll: true });
  }
}

async function resolve(open, path) {
  if (path === "/sign-in") return open();
  if (!hasSignedIn()) return signInPage({ query: new URLSearchParams() });
  if (!me) {
    await loadMe();
    await openOutbox();
  }
  if (!open) throw new Problem("There is no page at this address.", 404);
  return open();
}

function failurePage(error) {
  if (!(error instanceof Problem)) reportError(error);
  const text = error instanceof Problem ? error.message : "The page could not be shown.";
  // A browser never retries a module, and an upgrade moves them all.
  const again = error.document?.needsReload ? () => location.reload() : refresh;
  const wayOut = error.isPassing
    ? button("Try again", again, { kind: "primary" })
    : linkButton("Go to the start", "#/");
  const title =
    { 0: "No connection", 403: "Not allowed", 404: "Not found" }[error.status] ??
    "Something went wrong";
  return { title, content: empty("alert", text, null, wayOut) };
}

function drawPlaces(page, path) {
  places.hidden = !me || Boolean(page.layout);
  if (places.hidden) return;
  const links = [
    isStaff() && ["Today", "calendar", "/", /^\/$/],
    isStaff() && ["Courses", "course", "/courses", /^\/courses/],
    isStaff() && ["Requests", "inbox", "/requests", /^\/requests/],
    isStudent() && ["My record", "list", "/me", isStaff() ? /^\/me/ : /^\/($|me(?!\/face))/],
    isStudent() && !isStaff() && ["My face", "face", "/me/face", /^\/me\/face/],
    isAdmin() && ["Admin", "settings", "/admin", /^\/admin/],
    ["Account", "person", "/account", /^\/(account|keys)/],
  ];
  const link = ([label, symbol, route, within]) =>
    h(
      "a",
      { href: `#${route}`, "aria-current": within.test(path) ? "page" : null },
      icon(symbol),
      label,
    );
  fill(places, h("span.brand", logo(), "Adsum"), links.filter(Boolean).map(link));
}
