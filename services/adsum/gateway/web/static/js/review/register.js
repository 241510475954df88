// The list of students, and marking by hand.

import { del, put } from "../kit/api.js";
import { menu } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { byName, joined, matches } from "../kit/format.js";
import { portrait } from "../kit/pictures.js";
import { path } from "../kit/router.js";
import { SOURCES, STATUSES, attended, statusBadge } from "../kit/statuses.js";
import { button, inParts, list, row, searchBox, section, whileBusy } from "../kit/widgets.js";
import { visitors } from "./visitors.js";

export function registerPane(review, reveal) {
  const rows = h("div.register.stack");
  let search = "";
  let order = new Map();
  let orderedFor;

  function draw() {
    // Those not seen come first, but a row never moves from under the finger that marks it.
    const photos = review.viewable.map((photo) => photo.id).join();
    if (photos !== orderedFor) {
      const sorted = review.students.toSorted((a, b) => attended(a) - attended(b) || byName(a, b));
      order = new Map(sorted.map((student, place) => [student.student_id, place]));
      orderedFor = photos;
    }
    const faces = new Map(
      review.faces
        .filter((face) => face.decision === "matched")
        .map((face) => [face.student_id, face]),
    );
    const place = (student) => order.get(student.student_id) ?? -1;
    const found = review.students.filter((student) =>
      matches(search, `${student.name} ${student.student_id}`),
    );
    const none = review.students.length
      ? "Nobody in this class matches."
      : "Nobody is on the roster for this session.";
    found.sort((a, b) => place(a) - place(b));
    const drawRow = (student) => studentRow(review, student, faces.get(student.student_id), reveal);
    fill(
      rows,
      inParts(found, (part) => list(part.map(drawRow), none), 40, review.unfolded.register),
      visitors(review, search, (student) => drawRow({ ...student, status: "unconfirmed" })),
    );
  }

  const box = searchBox("Find a student", (text) => {
    search = text;
    draw();
  });
  return { element: section("Register", null, box, rows), draw };
}

function studentRow(review, student, face, reveal) {
  const { name, status, student_id: id } = student;
  const address = review.path + path`/attendance/${id}`;
  const mark = (given) =>
    review.change(
      put(address, { status: given }),
      `${name}: ${STATUSES[given].label.toLowerCase()}.`,
    );
  const choose = () =>
    menu(name, [
      ...["present", "late", "excused", "absent"].map((each) => [
        STATUSES[each].symbol,
        STATUSES[each].label,
        () => mark(each),
      ]),
      student.source === "manual" && [
        "undo",
        "Take back the mark",
        () => review.change(del(address), "Mark taken back."),
      ],
      face && ["image", "Show in photo", () => reveal(face)],
    ]);
  const change = h(
    "button.status",
    {
      "data-key": id,
      "aria-label": `${name}: ${STATUSES[status].label}. Change`,
      onclick: () => whileBusy(change, choose),
    },
    statusBadge(status),
  );
  const tick = () => {
    change.focus({ preventScroll: true });
    return mark("present");
  };
  return row({
    start: face ? review.crop(face) : portrait(student.portrait_url),
    title: name,
    detail: joined(id, SOURCES[student.source] ?? whyUnseen(review, student)),
    end: [
      change,
      status === "unconfirmed" &&
        button(null, tick, {
          kind: "soft.square",
          symbol: "check",
          "aria-label": `Mark ${name} present`,
        }),
    ],
  });
}

function whyUnseen(review, student) {
  if (!review.studentById.has(student.student_id)) return null;
  if (review.faces.some((face) => face.student_id === student.student_id)) return "To check";
  return student.consents ? !student.enrolled && "No portrait" : "No consent";
}
