// One student, as a course's staff see them.

import { isAdmin } from "../account/me.js";
import { all, del, get, post, put, upload } from "../kit/api.js";
import { confirm, edit, menu, menuButton, remove } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { date, days, joined } from "../kit/format.js";
import { DAY_RANGE } from "../kit/forms.js";
import { figures, portrait } from "../kit/pictures.js";
import { go, path, redirect, refresh } from "../kit/router.js";
import { toast } from "../kit/toasts.js";
import {
  badge,
  button,
  card,
  chooseFiles,
  iconButton,
  list,
  row,
  section,
} from "../kit/widgets.js";
import { loadCourse, sectionField, sectionName } from "./frame.js";

export async function studentPage({ id, studentId }) {
  const address = path`/students/${studentId}`;
  const [course, student, templates, leave, memberships] = await Promise.all([
    loadCourse(id),
    get(address),
    all(`${address}/photos`),
    all(`${address}/leave`),
    all(`/courses/${id}/memberships`, { student_id: studentId }),
  ]);
  const context = { course, student, address };
  return {
    title: student.name,
    subtitle: joined(student.student_id, student.email),
    back: `${course.path}/students`,
    actions:
      course.isManaged &&
      menuButton(student.name, [
        isAdmin() && ["edit", "Edit, merge or erase", () => go(`/admin${address}`)],
        ["trash", `Remove from ${course.code}`, () => takeOff(context)],
      ]),
    content: [
      consent(context),
      student.consents && portraits(context, templates),
      leaveOf(
        context,
        leave.filter((each) => [null, id].includes(each.course_id)),
      ),
      membershipsOf(
        context,
        memberships.filter((each) => !each.removed_at),
      ),
    ],
  };
}

function consent({ course, student, address }) {
  const set = (granted) => put(`${address}/consent`, { granted });
  const withdraw = () =>
    remove(
      "Withdraw consent?",
      "Their portraits and face data are erased at once. Their attendance stays.",
      () => set(false),
      "Withdraw",
    );
  const record = async () => {
    const text = `Do this only if ${student.name} has read the current notice and agreed, in writing. It is logged under your name.`;
    if (await confirm("Record consent?", text, "Record consent", "primary"))
      await set(true).then(refresh);
  };
  return section(
    "Consent",
    student.consents ? badge("Given", "good", "check") : badge("Not given", "plain", "dash"),
    card(
      h(
        "p.muted",
        student.consents
          ? "Their face may be matched in class photos."
          : "They are marked by hand. They can give consent themselves when they sign in.",
      ),
      course.isManaged &&
        (student.consents
          ? button("Withdraw consent", withdraw)
          : button("Record consent", record)),
    ),
  );
}

function portraits({ course, address }, templates) {
  const add = (accept, kind) => async () => {
    const [file] = await chooseFiles({ accept });
    if (!file) return;
    await upload(`${address}/${kind}`, file);
    await refresh();
    toast("Enrolled.");
  };
  const offer = () =>
    menu("Add a portrait", [
      ["image", "From a photo", add("image/*,.heic,.heif", "photos")],
      ["video", "From a short video", add("video/*", "videos")],
    ]);
  const rows = templates.map(({ id, face_id, created_at }, place) =>
    row({
      start: figures([[portrait(`${address}/photos/${id}/image`), null]]),
      title: face_id ? "Named in a class photo" : "Portrait",
      detail: date(created_at),
      end:
        course.isManaged &&
        iconButton("trash", `Delete portrait ${place + 1}`, () =>
          remove("Delete this portrait?", "It is no longer used for matching.", () =>
            del(`${address}/photos/${id}`),
          ),
        ),
    }),
  );
  return section(
    "Portraits",
    course.isManaged && button("Add portrait", offer, { kind: "small.soft", symbol: "add" }),
    list(rows, "None yet. A face that you name in a class photo becomes one."),
  );
}

function leaveOf({ course, address }, leave) {
  const grant = () =>
    edit("Grant leave", {
      intro: "They are excused on these days, unless they attend.",
      fields: [...DAY_RANGE, { name: "reason", label: "Reason", optional: true }],
      submit: (body) =>
        post(`${address}/leave`, { ...body, reason: body.reason ?? "", course_id: course.id }),
    });
  const rows = leave.map((each) =>
    row({
      title: days(each),
      detail: joined(each.reason, !each.course_id && "Every course"),
      end:
        course.isManaged &&
        (each.course_id || isAdmin()) &&
        iconButton("trash", `Delete leave ${days(each)}`, () =>
          remove("Delete this leave?", "These days count again.", () => del(`/leave/${each.id}`)),
        ),
    }),
  );
  return section(
    "Leave",
    course.isManaged && button("Grant leave", grant, { kind: "small.soft", symbol: "add" }),
    list(rows, "No leave."),
  );
}

function membershipsOf({ course }, memberships) {
  const fields = [
    sectionField(course.sections),
    { name: "added_on", label: "Joined", type: "date", optional: true, half: true },
    { name: "dropped_on", label: "Dropped", type: "date", optional: true, half: true },
  ];
  const rows = memberships.map((each) => {
    const title = sectionName(course, each.section_id) ?? "Whole course";
    const change = () =>
      edit("Section and dates", {
        fields,
        values: each,
        submit: (body) => put(`/memberships/${each.id}`, body),
      });
    return row({
      title,
      detail: joined(
        each.added_on && `Joined ${date(each.added_on)}`,
        each.dropped_on && `Dropped ${date(each.dropped_on)}`,
      ),
      end: course.isManaged && iconButton("edit", `Change section and dates of ${title}`, change),
    });
  });
  return section("On the roster", null, list(rows, "No longer on this roster."));
}

async function takeOff({ course, student, address }) {
  if (!(await confirm(`Remove ${student.name}?`, "Their past attendance is kept.", "Remove")))
    return;
  await del(course.path + address);
  await redirect(`${course.path}/students`);
}
