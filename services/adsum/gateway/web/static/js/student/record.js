// A student's own attendance.

import { me } from "../account/me.js";
import { get } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { day, joined, percent, time, when } from "../kit/format.js";
import { Problem } from "../kit/http.js";
import { attended, statusBadge } from "../kit/statuses.js";
import {
  empty,
  inParts,
  linkButton,
  list,
  note,
  row,
  section,
  stats,
  tile,
} from "../kit/widgets.js";

const REQUESTS = {
  open: "Waiting for your teacher",
  accepted: "Request accepted",
  declined: "Request declined",
};

const needsAnswer = ({ open_to, claim_state }) =>
  open_to === "dispute" ? claim_state !== "open" : open_to && !claim_state;

export async function myCoursesPage() {
  const [{ courses }, consent, selfies] = await Promise.all([
    get("/me/attendance"),
    get("/me/consent"),
    get("/me/selfies"),
  ]);
  const open = courses.flatMap((course) =>
    course.sessions.filter(needsAnswer).map((session) =>
      row({
        start: tile("face"),
        title:
          session.open_to === "claim"
            ? "Find yourself in the photo"
            : "Marked absent. Were you there?",
        detail: joined(course.code, when(session.starts_at)),
        href: `#/me/sessions/${session.id}`,
      }),
    ),
  );
  const rows = courses.map(({ id, code, name, rate }) =>
    row({
      start: tile("course"),
      title: code,
      detail: name,
      end: h("span.title", percent(rate)),
      href: `#/me/courses/${id}`,
    }),
  );
  return {
    title: "My attendance",
    subtitle: me.name,
    content: [
      nextStep(consent, selfies),
      open.length > 0 && section("For you to answer", null, inParts(open, list, 5)),
      rows.length
        ? section("Courses", null, list(rows))
        : empty("course", "No courses yet", "They appear once a teacher puts you on a roster."),
    ],
  };
}

function nextStep({ state }, { enrolled, items }) {
  const prompt = (text, label) =>
    note("info", text, linkButton(label, "#/me/face", { kind: "small.primary" }));
  if (state === "none")
    return prompt(
      "Choose whether class photos may be used to mark you present.",
      "Read the notice",
    );
  if (state === "outdated")
    return prompt("The notice about your face data has changed.", "Read the notice");
  return (
    state === "granted" &&
    !enrolled &&
    !items.length &&
    prompt("Three selfies let a class photo find you.", "Add selfies")
  );
}

export async function myCoursePage({ id }) {
  const [{ courses }, consent, selfies] = await Promise.all([
    get("/me/attendance"),
    get("/me/consent"),
    get("/me/selfies"),
  ]);
  const course = courses.find((each) => each.id === id);
  if (!course) throw new Problem("You are not on this course's roster.", 404);
  const sessions = course.sessions.toSorted(
    (a, b) => new Date(b.starts_at) - new Date(a.starts_at),
  );
  const sessionRow = (session) =>
    row({
      title: day(session.starts_at),
      detail: joined(time(session.starts_at), session.title, REQUESTS[session.claim_state]),
      end: statusBadge(session.status),
      href: `#/me/sessions/${session.id}`,
    });
  const closed = sessions.filter((session) => session.state === "closed");
  return {
    title: course.code,
    subtitle: course.name,
    back: "/me",
    content: [
      nextStep(consent, selfies),
      stats(
        ["Attendance", percent(course.rate)],
        ["Attended", closed.filter(attended).length],
        ["Absent", closed.filter(({ status }) => status === "absent").length],
      ),
      section(
        "Sessions",
        null,
        inParts(sessions, (part) => list(part.map(sessionRow), "No register has been taken yet.")),
      ),
    ],
  };
}
