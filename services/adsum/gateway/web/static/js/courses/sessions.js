import { all, post } from "../kit/api.js";
import { ask } from "../kit/dialogs.js";
import { day, joined, nowIn, time, todayIn } from "../kit/format.js";
import { go } from "../kit/router.js";
import { sessionBadge } from "../kit/statuses.js";
import { actions, button, empty, inParts, linkButton, list, row, section } from "../kit/widgets.js";
import { takeAttendance } from "../today/camera.js";
import { courseTab, sectionField, sectionName } from "./frame.js";

export const MINUTES = { name: "minutes", label: "Minutes", type: "number", value: 60, half: true };
export const TITLE = { name: "title", label: "Title", optional: true };

export const sessionFields = (sections) => [
  {
    name: "starts_at",
    label: "Starts",
    type: "datetime-local",
    hint: "On the course's own clock.",
  },
  MINUTES,
  { ...TITLE, half: true },
  sectionField(sections),
];

export const sessionsPage = courseTab("Sessions", async (course) => {
  const sessions = await all(`${course.path}/sessions`);
  const isAhead = (session) => session.starts_at.slice(0, 10) > todayIn(course.timezone);
  const sessionRow = (session) =>
    row({
      title: day(session.starts_at),
      detail: joined(
        time(session.starts_at),
        session.title,
        sectionName(course, session.section_id),
      ),
      end: !(isAhead(session) && session.state === "open") && sessionBadge(session),
      href: `#/sessions/${session.id}`,
    });
  const group = (title, some, shown) =>
    some.length > 0 &&
    section(
      title,
      null,
      inParts(some, (part) => list(part.map(sessionRow)), shown),
    );
  return [
    actions(
      button("Take photo now", () => takeAttendance({ courseId: course.id, label: course.code }), {
        kind: "primary.wide",
        symbol: "camera",
      }),
      button("New session", () => createSession(course), { kind: "wide", symbol: "add" }),
    ),
    group("So far", sessions.filter((session) => !isAhead(session)).reverse(), 10),
    group("Coming up", sessions.filter(isAhead), 3),
    !sessions.length &&
      empty(
        "calendar",
        "No sessions yet",
        "With a timetable, each class is ready on the Today page.",
        course.isManaged && linkButton("Add a timetable", `#${course.path}/set-up`),
      ),
  ];
});

async function createSession(course) {
  const session = await ask("New session", {
    fields: sessionFields(course.sections),
    values: { starts_at: nowIn(course.timezone) },
    label: "Create session",
    submit: (body) => post(`${course.path}/sessions`, body),
  });
  if (session) go(`/sessions/${session.id}`);
}
