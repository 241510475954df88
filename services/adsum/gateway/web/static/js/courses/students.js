import { all, post, upload } from "../kit/api.js";
import { dialog, edit, menu } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { form } from "../kit/forms.js";
import { byName, count } from "../kit/format.js";
import { path, refresh } from "../kit/router.js";
import {
  badge,
  button,
  empty,
  inParts,
  initials,
  list,
  note,
  progress,
  row,
  searchable,
  section,
  stats,
} from "../kit/widgets.js";
import { courseTab, sectionField } from "./frame.js";
import { importRoster } from "./roster.js";
import { portraitQuestions } from "./selfies.js";

export const STUDENT_FIELDS = [
  { name: "student_id", label: "Student id" },
  { name: "name", label: "Name" },
  {
    name: "email",
    label: "Email",
    type: "email",
    optional: true,
    hint: "They sign in with this address.",
  },
];

export const studentsPage = courseTab("Students", async (course) => {
  const [students, questions] = await Promise.all([
    all(`${course.path}/students`),
    course.isManaged && portraitQuestions(course),
  ]);
  if (!students.length) {
    return empty(
      "people",
      "No students yet",
      "Import the list that your LMS exports, as it is, or a spreadsheet of your own.",
      course.isManaged && [
        button("Import a roster", () => importRoster(course), {
          kind: "primary",
          symbol: "upload",
        }),
        button("Add one student", () => addStudent(course), { kind: "quiet" }),
      ],
    );
  }
  const studentRow = (student) =>
    row({
      start: initials(student.name),
      title: student.name,
      detail: student.student_id,
      end: student.consents
        ? !student.has_portrait && badge("No portrait", "warn")
        : badge("No consent"),
      href: path`#/courses/${course.id}/students/${student.student_id}`,
    });
  const add = () =>
    menu("Add", [
      ["upload", "Import a roster", () => importRoster(course)],
      ["person", "Add one student", () => addStudent(course)],
      ["image", "Upload portraits", () => uploadPortraits(course)],
    ]);
  const having = (key) => students.filter((student) => student[key]).length;
  return [
    stats(
      ["Students", students.length],
      ["Consent given", having("consents")],
      ["With a portrait", having("has_portrait")],
    ),
    questions,
    section(
      "Roster",
      course.isManaged && button("Add", add, { kind: "small.soft", symbol: "add" }),
      searchable(
        "Find a student",
        students.sort(byName),
        ({ name, student_id }) => `${name} ${student_id}`,
        studentRow,
      ),
    ),
  ];
});

const addStudent = (course) =>
  edit("Add a student", {
    fields: [...STUDENT_FIELDS, sectionField(course.sections)],
    label: "Add student",
    submit: (body) => post(`${course.path}/students`, body),
  });

async function uploadPortraits(course) {
  const [holder, bar] = [h("div.stack"), h("div.stack")];
  const hint =
    "Pictures, or a zip of them, each named by the student's id: 00123.jpg. Only students who have consented are enrolled.";
  async function submit({ files }) {
    const onProgress = (share) =>
      fill(bar, progress("Sending portraits", share < 1 ? share : null));
    const { enrolled, files: outcomes } = await upload(`${course.path}/portraits`, files, {
      onProgress,
    }).finally(() => fill(bar));
    const refused = outcomes.filter((outcome) => outcome.problem);
    fill(
      holder,
      note(
        refused.length ? "warn" : "good",
        `${count(enrolled, "portrait")} enrolled, ${refused.length} refused.`,
      ),
      inParts(refused, (part) =>
        list(part.map(({ file, problem }) => row({ title: file, detail: problem }))),
      ),
    );
    await refresh();
  }
  const fields = [
    { name: "files", label: "Portraits", type: "file", hint, attributes: { multiple: true } },
  ];
  await dialog("Upload portraits", () =>
    fill(holder, form({ fields, label: "Upload", submit }), bar),
  );
}
