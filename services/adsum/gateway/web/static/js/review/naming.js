// Confirming a face, and giving it another name.

import { del, post, put } from "../kit/api.js";
import { confirm, dialog } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { byName, count, joined } from "../kit/format.js";
import { cutOut, figures, portrait, question } from "../kit/pictures.js";
import { attended, statusBadge } from "../kit/statuses.js";
import { actions, button, inParts, row, searchable, section, whileBusy } from "../kit/widgets.js";
import { visitors } from "./visitors.js";

const nameFace = (review, face, studentId) =>
  review.change(
    put(`/faces/${face.id}/student`, { student_id: studentId }),
    studentId
      ? `Confirmed ${review.nameOf({ student_id: studentId })}.`
      : "Marked as not a student.",
  );

export const beside = (crop, student, kind) =>
  figures(
    [
      [crop, "In class"],
      [portrait(student?.portrait_url), student?.portrait_url ? "Portrait" : "No portrait"],
    ],
    kind,
  );

function standing(review, face) {
  if (face.decision === "matched") return face.reviewed ? "Confirmed" : "Matched";
  if (face.confirmations)
    return `${face.confirmations} of ${review.confirmations_needed} confirmations`;
  return `${Math.min(99, Math.round(100 * face.score))}% likely`;
}

export function suggestions(review) {
  const faces = review.suggestions;
  if (!faces.length) return null;
  const card = (face) => {
    const name = review.nameOf(face);
    return question({
      faces: beside(review.crop(face), review.studentById.get(face.student_id)),
      title: name,
      detail: joined(face.student_id, standing(review, face)),
      answers: [
        button("Someone else", () => rename(review, face), {
          "aria-label": `Someone else, not ${name}`,
        }),
        button("Confirm", () => nameFace(review, face, face.student_id), {
          kind: "soft",
          symbol: "check",
          "aria-label": `Confirm ${name}`,
        }),
      ],
    });
  };
  // Only faces that are on the page can be confirmed together.
  const draw = (part) => [
    h("ul.cards", part.map(card)),
    part.length > 2 &&
      button(`Confirm these ${part.length}`, () => confirmAll(review, part), { kind: "quiet" }),
  ];
  return section(
    `To check (${faces.length})`,
    null,
    inParts(faces, draw, 10, review.unfolded.suggestions),
  );
}

async function confirmAll(review, faces) {
  const text = "Each of these students is marked as here, on your word.";
  if (!(await confirm(`Have you checked all ${faces.length}?`, text, "Confirm all", "primary")))
    return;
  const body = { faces: faces.map(({ id, student_id }) => ({ id, student_id })) };
  await review.change(
    put(`${review.path}/faces`, body),
    `Confirmed ${count(faces.length, "face")}.`,
  );
}

export function unnamedFaces(review, reveal) {
  const faces = review.unnamed;
  if (!faces.length) return null;
  const tile = (face, place) => {
    const onclick = (event) => whileBusy(event.currentTarget, () => openFace(review, face, reveal));
    return h(
      "li",
      h("button", { "aria-label": `Name face ${place + 1}`, onclick }, review.crop(face)),
    );
  };
  const tiles = inParts(
    faces,
    (part) => h("ul.faces", part.map(tile)),
    20,
    review.unfolded.unnamed,
  );
  return section(`Faces with no name (${faces.length})`, null, tiles);
}

/** Those not yet seen come first. Gives { id }, with a null id for nobody, or { action }. */
function pickStudent(review, crop, others) {
  const students = review.students.toSorted((a, b) => attended(a) - attended(b) || byName(a, b));
  const choice = (close) => (student) =>
    row({
      start: portrait(student.portrait_url),
      title: student.name,
      detail: student.student_id,
      end: attended(student) && statusBadge(student.status),
      action: () => close({ id: student.student_id }),
    });
  return dialog("Who is this?", (close) => [
    h(
      "div.row.bare.pinned",
      figures([[crop, null]]),
      h(
        "div.grow",
        actions(
          others
            .filter(Boolean)
            .map(([label, result]) => button(label, () => close(result), { kind: "small" })),
        ),
      ),
    ),
    searchable(
      "Search the class",
      students,
      (student) => `${student.name} ${student.student_id}`,
      choice(close),
      {
        none: "Nobody in this class matches.",
        more: (search) => visitors(review, search, choice(close)),
      },
    ),
  ]);
}

const deleteBox = (review, face) => review.change(del(`/faces/${face.id}`), "Box deleted.");

async function rename(review, face, reveal) {
  const picked = await pickStudent(review, review.crop(face), [
    ["Not a student", { id: null }],
    reveal && ["Show in photo", { action: () => reveal(face) }],
    face.drawn && ["Delete box", { action: () => deleteBox(review, face) }],
  ]);
  if (picked) await (picked.action ? picked.action() : nameFace(review, face, picked.id));
}

export async function openFace(review, face, reveal) {
  if (!face.student_id) return rename(review, face, reveal);
  const action = await dialog(review.nameOf(face), (close) => [
    beside(review.crop(face), review.studentById.get(face.student_id), "large"),
    h("p.muted.centred", joined(face.student_id, standing(review, face))),
    h(
      "div.buttons",
      button("Someone else", () => close(() => rename(review, face))),
      !(face.reviewed && face.decision === "matched") &&
        button("Confirm", () => close(() => nameFace(review, face, face.student_id)), {
          kind: "primary",
          symbol: "check",
        }),
    ),
  ]);
  await action?.();
}

export async function nameDrawnBox(review, photo, box) {
  const picked = await pickStudent(review, cutOut(photo, box), []);
  if (!picked) return;
  const request = post(`/photos/${photo.id}/faces`, { box, student_id: picked.id });
  await review.change(request, `Confirmed ${review.nameOf({ student_id: picked.id })}.`);
}
