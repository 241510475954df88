// One session: its photos, the faces in doubt, and its register.

import { fill, h } from "../kit/dom.js";
import { count, joined, when } from "../kit/format.js";
import { prefetch } from "../kit/pictures.js";
import { whenResumed } from "../kit/router.js";
import { attended } from "../kit/statuses.js";
import { toast } from "../kit/toasts.js";
import { button, iconButton, linkButton, note, report } from "../kit/widgets.js";
import * as outbox from "../today/outbox.js";
import { claimCards, isClaiming, openRound, roundNote } from "./claims.js";
import { closingBar } from "./closing.js";
import { Review } from "./model.js";
import { suggestions, unnamedFaces } from "./naming.js";
import { photoPane } from "./photos.js";
import { registerPane } from "./register.js";

export async function reviewPage({ id, signal }) {
  const review = new Review(id, signal);
  outbox.events.addEventListener(
    "sent",
    ({ detail }) => {
      if (detail.sessionId !== id) return;
      if (review.photos?.some((photo) => photo.id === detail.photo.id))
        toast("This session already has that photo.");
      review.load().catch(report);
    },
    { signal },
  );
  await review.load();
  signal.throwIfAborted();
  // The server cuts the pictures while the page is being built.
  for (const photo of review.viewable.slice(-1))
    [photo.preview_url, photo.sheet_url].forEach(prefetch);
  await new Promise((resolve) => setTimeout(resolve));
  whenResumed(() => review.load().catch(report), signal);

  const photos = photoPane(review);
  const register = registerPane(review, photos.reveal);
  const [questions, dock] = [h("div.page.stack"), h("div.dock")];
  review.onChange = () => {
    photos.draw();
    fill(
      questions,
      roundNote(review),
      claimCards(review),
      suggestions(review),
      unnamedFaces(review, photos.reveal),
      portraitNote(review),
    );
    register.draw();
    fill(dock, closingBar(review));
  };
  review.onChange();

  const { session } = review;
  return {
    title: joined(review.course_code, session.title ?? review.course_name),
    subtitle: when(session.starts_at),
    back: cameFromToday() ? "/" : `/courses/${session.course_id}`,
    layout: "wide",
    actions: [
      iconButton("camera", "Add a photo or video", photos.addMore),
      iconButton("more", "Session options", async () =>
        (await import("./options.js")).sessionOptions(review, photos),
      ),
    ],
    // The bar comes before the long register, so that Tab reaches it soon.
    content: h("div.review", photos.element, h("div.page", questions, dock, register.element)),
  };
}

let previous = "";
addEventListener("hashchange", ({ oldURL }) => (previous = new URL(oldURL).hash));
const cameFromToday = () => ["", "#/"].includes(previous);

function portraitNote(review) {
  const { students, session } = review;
  if (!students.length)
    return note(
      "info",
      "This course has no students yet.",
      linkButton("Add students", `#/courses/${session.course_id}/students`, { kind: "small" }),
    );
  const missing = students.filter((student) => !student.enrolled && !attended(student));
  if (!missing.length || session.state !== "open") return null;
  const who =
    missing.length > 3
      ? count(missing.length, "student")
      : new Intl.ListFormat("en-GB").format(missing.map((student) => student.name));
  const mayClaim = review.unnamed.length > 0 && !isClaiming(review);
  return note(
    "info",
    `${who} ${missing.length > 1 ? "have" : "has"} no portrait yet. Name them in the photo, or mark them by hand.`,
    mayClaim && button("Let students find themselves", () => openRound(review), { kind: "small" }),
  );
}
