import { loadMe, me } from "../account/me.js";
import { all, post } from "../kit/api.js";
import { ask } from "../kit/dialogs.js";
import { zoneField } from "../kit/forms.js";
import { go } from "../kit/router.js";
import { button, empty, list, row, searchable, tile } from "../kit/widgets.js";

const WORTH_A_SEARCH = 12;

export async function coursesPage() {
  const [courses] = await Promise.all([all("/courses"), loadMe()]);
  const courseRow = ({ id, code, name }) =>
    row({ start: tile("course"), title: code, detail: name, href: `#/courses/${id}` });
  const listing = () =>
    courses.length > WORTH_A_SEARCH
      ? searchable("Find a course", courses, ({ code, name }) => `${code} ${name}`, courseRow)
      : list(courses.map(courseRow));
  return {
    title: "Courses",
    actions:
      me.may_create_courses &&
      button("New course", createCourse, { kind: "primary.small", symbol: "add" }),
    content: courses.length
      ? listing()
      : empty(
          "course",
          "No courses yet",
          "A course holds a roster, a timetable and its registers.",
        ),
  };
}

export const courseFields = (zone) => [
  { name: "code", label: "Code", attributes: { placeholder: "BIO101" } },
  { name: "name", label: "Name" },
  zoneField(zone),
  {
    name: "grace_minutes",
    label: "Late after, in minutes",
    type: "number",
    optional: true,
    hint: "By the time a photo was taken. Left empty, nobody is marked late.",
  },
];

async function createCourse() {
  const course = await ask("New course", {
    fields: courseFields(),
    label: "Create course",
    submit: (body) => post("/courses", body),
  });
  if (!course) return;
  await loadMe();
  go(`/courses/${course.id}/students`);
}
