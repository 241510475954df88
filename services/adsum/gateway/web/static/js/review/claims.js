// Students' claims and disputes, and the round in which they pick their own faces.

import { del, post, put } from "../kit/api.js";
import { ask } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { count, joined, moment } from "../kit/format.js";
import { figures, portrait, question } from "../kit/pictures.js";
import { attended } from "../kit/statuses.js";
import { toast, toastProblem } from "../kit/toasts.js";
import { button, note, section } from "../kit/widgets.js";
import { beside } from "./naming.js";

const ANSWER = {
  name: "answer",
  label: "Note to the student",
  type: "textarea",
  rows: 2,
  optional: true,
};

export const isClaiming = (review) => new Date(review.session.claims_until) > Date.now();

export const openRound = (review) =>
  ask("Let students find themselves", {
    intro:
      "Students see this session's photos, with no names, and each picks their own face. Nothing counts until you accept it.",
    fields: [
      {
        name: "hours",
        label: "Open for",
        type: "select",
        value: 48,
        options: [
          [1, "1 hour"],
          [24, "1 day"],
          [48, "2 days"],
          [168, "1 week"],
        ],
      },
    ],
    label: "Open the round",
    submit: (body) => review.change(put(`${review.path}/claiming`, body)),
  });

export const roundNote = (review) =>
  isClaiming(review) &&
  note(
    "info",
    `Students can pick their faces until ${moment(review.session.claims_until)}.`,
    button(
      "End the round",
      () => review.change(del(`${review.path}/claiming`), "The round has ended."),
      { kind: "small" },
    ),
  );

export function claimCards(review) {
  if (!review.claims.length) return null;
  const clear = review.claims.filter((claim) => claim.box && !claim.conflict);
  const acceptClear =
    clear.length > 1 &&
    button(`Accept ${clear.length} faces`, () => acceptMany(review, clear), { kind: "small.soft" });
  return section(
    `From students (${review.claims.length})`,
    acceptClear,
    h(
      "ul.cards",
      review.claims.map((claim) => claimCard(review, claim)),
    ),
  );
}

function claimCard(review, claim) {
  const student = review.studentById.get(claim.student_id);
  const crop = claim.box && review.crop(claim);
  const answer =
    (verb, message) =>
    ({ answer: text, ...body }) =>
      review.change(
        post(`/claims/${claim.id}/${verb}`, { ...body, answer: text ?? "" }),
        `${message} ${claim.name}'s request.`,
      );
  const decline = () =>
    ask(`Decline ${claim.name}'s request`, {
      fields: [ANSWER],
      label: "Decline",
      kind: "danger",
      submit: answer("decline", "Declined"),
    });
  const asked = claim.was_there ? "present" : "excused";
  const status = {
    name: "status",
    label: "Mark as",
    type: "select",
    // They may have been found, or marked, while the request waited.
    value: student && attended(student) ? student.status : asked,
    options: [
      ["excused", "Excused"],
      ["present", "Present"],
      ["late", "Late"],
    ],
  };
  const accept = () =>
    crop
      ? answer("accept", "Accepted")({})
      : ask(`Accept ${claim.name}'s request`, {
          fields: [status, ANSWER],
          label: "Accept",
          submit: answer("accept", "Accepted"),
        });
  const withoutFace = claim.was_there ? "Says they were there" : "Gave a reason";
  return question({
    faces: crop ? beside(crop, student) : figures([[portrait(student?.portrait_url), null]]),
    title: claim.name,
    detail: joined(claim.student_id, crop ? "Says this is them" : withoutFace),
    more: [
      claim.reason && h("blockquote", claim.reason),
      claim.conflict && note("warn", claim.conflict),
    ],
    answers: [
      button("Decline", decline, { "aria-label": `Decline ${claim.name}` }),
      button("Accept", accept, {
        kind: "soft",
        symbol: "check",
        "aria-label": `Accept ${claim.name}`,
      }),
    ],
  });
}

async function acceptMany(review, claims) {
  const { accepted, skipped } = await review.change(
    post(`${review.path}/claims/accept`, { ids: claims.map(({ id }) => id) }),
  );
  const done = `Accepted ${count(accepted.length, "face")}.`;
  if (skipped.length)
    toastProblem(`${done} ${skipped.length} left for you to decide: ${skipped[0].problem}`);
  else toast(done);
}
