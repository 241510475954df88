import { loadMe } from "../account/me.js";
import { all, del, get, patch, post, put } from "../kit/api.js";
import { collection } from "../kit/collections.js";
import { ask, edit } from "../kit/dialogs.js";
import { joined, percent, sentence } from "../kit/format.js";
import { Problem } from "../kit/http.js";
import { redirect } from "../kit/router.js";
import { button, initials, list, row, section, tile } from "../kit/widgets.js";
import { courseFields } from "./courses.js";
import { courseTab } from "./frame.js";
import { ltiLink, moodleLink } from "./lms.js";
import { holidays, timetables } from "./timetable.js";

export const setUpPage = courseTab("Set-up", (course) =>
  Promise.all([
    timetables(course),
    holidays(course.id),
    sections(course),
    staff(course),
    settings(course),
    ltiLink(course),
    moodleLink(course),
    button("Delete this course", () => deleteCourse(course), { kind: "danger", symbol: "trash" }),
  ]),
);

const sections = (course) =>
  collection({
    title: "Sections",
    noun: "section",
    items: course.sections,
    none: "The whole course meets together.",
    describe: ({ name }) => ({ title: name }),
    fields: [{ name: "name", label: "Name" }],
    create: (body) => post(`${course.path}/sections`, body),
    update: ({ id }, body) => put(`/sections/${id}`, body),
    destroy: ({ id }) => del(`/sections/${id}`),
    deleting: "Its students stay on the course.",
  });

async function staff(course) {
  const address = `${course.path}/staff`;
  const role = {
    name: "role",
    label: "Role",
    type: "select",
    options: [
      ["assistant", "Assistant"],
      ["teacher", "Teacher"],
    ],
    hint: "An assistant takes and corrects attendance. A teacher also sets up the course.",
  };
  return collection({
    title: "Staff",
    noun: "colleague",
    items: await all(address),
    none: "Nobody teaches this course yet.",
    describe: (person) => ({
      start: initials(person.name),
      title: person.name,
      detail: joined(sentence(person.role), person.email),
    }),
    fields: [
      { name: "email", label: "Email", type: "email" },
      { name: "name", label: "Name", optional: true },
      role,
    ],
    editFields: [role],
    create: (body) => post(address, body),
    update: ({ account_id }, body) => put(`${address}/${account_id}`, body).then(loadMe),
    destroy: ({ account_id }) => del(`${address}/${account_id}`).then(loadMe),
    deleting: "They lose access to this course.",
  });
}

async function settings(course) {
  const weights = await get(`${course.path}/grading`);
  const share = (name, label, more) => ({
    name,
    label,
    type: "number",
    attributes: { min: 0, max: 1, step: "any" },
    ...more,
  });
  const worth = (weight) => (weight == null ? "is left out" : `is worth ${percent(100 * weight)}`);
  const details = () =>
    edit("Course details", {
      fields: courseFields(course.timezone),
      values: course,
      submit: (body) => patch(course.path, body).then(loadMe),
    });
  const grading = () =>
    edit("Attendance grade", {
      intro: "For the grade that goes to an LMS. Present is worth 1, and absent 0.",
      fields: [
        share("late", "Late is worth"),
        share("excused", "Excused is worth", {
          optional: true,
          hint: "Left empty, an excused session does not count.",
        }),
      ],
      values: weights,
      submit: (body) => put(`${course.path}/grading`, body),
    });
  return section(
    "Settings",
    null,
    list([
      row({
        start: tile("edit"),
        title: "Course details",
        detail: joined(
          course.timezone,
          course.grace_minutes && `late after ${course.grace_minutes} minutes`,
        ),
        action: details,
      }),
      row({
        start: tile("chart"),
        title: "Attendance grade",
        detail: `Late ${worth(weights.late)}; excused ${worth(weights.excused)}`,
        action: grading,
      }),
    ]),
  );
}

async function deleteCourse(course) {
  const deleted = await ask(`Delete ${course.code}?`, {
    intro: "Its sessions, photos and registers are deleted for good. Export its report first.",
    fields: [{ name: "code", label: "Type the course's code to confirm" }],
    label: "Delete course",
    kind: "danger",
    submit: ({ code }) =>
      code === course.code
        ? del(course.path)
        : Promise.reject(new Problem(`The code is ${course.code}.`)),
  });
  if (deleted) await redirect("/courses");
}
