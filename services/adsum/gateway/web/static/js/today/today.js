import { me, orLastKnown } from "../account/me.js";
import { all, get } from "../kit/api.js";
import { menu } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { count, joined, longDay, time, todayIn } from "../kit/format.js";
import { refresh, whenResumed } from "../kit/router.js";
import { sessionBadge } from "../kit/statuses.js";
import {
  button,
  empty,
  inParts,
  linkButton,
  list,
  note,
  row,
  section,
  tile,
} from "../kit/widgets.js";
import { takeAttendance } from "./camera.js";
import * as outbox from "./outbox.js";

export async function todayPage({ signal }) {
  const today = todayIn();
  const known = await orLastKnown("today", async () => {
    const [{ items }, courses, claims] = await Promise.all([
      get("/today"),
      all("/courses"),
      get("/claims", { state: "open", limit: 1 }),
    ]);
    return { day: today, sessions: items, courses, hasClaims: claims.items.length > 0 };
  });
  const sessions = known.day === today ? known.sessions : [];
  outbox.events.addEventListener("sent", ({ detail }) => detail.delay && refresh(), { signal });
  whenResumed(refresh, signal);
  return {
    title: "Today",
    subtitle: longDay(today),
    content: [
      notices(),
      known.hasClaims &&
        note(
          "info",
          "Students are waiting for your answer.",
          linkButton("See requests", "#/requests", { kind: "small" }),
        ),
      sessions.length
        ? inParts(sessions, (part) => h("ul.cards", part.map(classCard)))
        : noClasses(known.courses),
      known.courses.length > 0 && unplanned(known.courses),
    ],
  };
}

export const notices = () =>
  me.notices.length > 0 &&
  h(
    "div.stack",
    me.notices.map((text) => note("warn", text)),
  );

function classCard(session) {
  const { id, course_code: code, state, photos } = session;
  const name = `${code} at ${time(session.starts_at)}`;
  const isUntouched = state === "open" && !photos;
  const camera = () => takeAttendance({ sessionId: id, label: code });
  const detail = joined(
    time(session.starts_at),
    session.title,
    photos && count(photos, "photo"),
    session.open_claims && count(session.open_claims, "request"),
  );
  return h(
    "li.card.padded.stack",
    h(
      "div.row.bare",
      h("div.grow", h("h2", joined(code, session.course_name)), h("span.detail", detail)),
      sessionBadge(session),
    ),
    h(
      "div.buttons",
      isUntouched &&
        button("Take photo", camera, {
          kind: "primary",
          symbol: "camera",
          "aria-label": `Take photo of ${name}`,
        }),
      h(
        `a.button.${state === "open" && photos ? "primary" : ""}`,
        { href: `#/sessions/${id}` },
        state === "open" && photos ? "Review" : "Register",
        h("span.unseen", ` ${name}`),
      ),
    ),
  );
}

const noClasses = (courses) =>
  courses.length
    ? empty(
        "calendar",
        "No classes today",
        "Classes on a course's timetable appear here on their day.",
      )
    : empty(
        "course",
        "Welcome to Adsum",
        "Start with a course and its roster. Portraits can come later.",
        linkButton("Set up a course", "#/courses", { kind: "primary" }),
      );

const LISTED = 6;

function unplanned(courses) {
  const camera = (course) => () => takeAttendance({ courseId: course.id, label: course.code });
  const rows = courses.slice(0, LISTED).map((course) =>
    row({
      start: tile("camera"),
      title: `Photograph ${course.code} now`,
      detail: course.name,
      action: camera(course),
    }),
  );
  const others = () =>
    menu(
      "Which course?",
      courses.map((course) => ["camera", joined(course.code, course.name), camera(course)]),
    );
  return section(
    "Not on the timetable?",
    courses.length > LISTED && button("All courses", others, { kind: "small.quiet" }),
    list(rows),
  );
}
