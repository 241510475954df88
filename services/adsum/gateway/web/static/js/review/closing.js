// The bar at the foot of the review: undo, close and reopen.

import { post } from "../kit/api.js";
import { confirm } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { count } from "../kit/format.js";
import { attended } from "../kit/statuses.js";
import { toast } from "../kit/toasts.js";
import { button, iconButton, note, singleTaps } from "../kit/widgets.js";

const unseen = (review) =>
  review.students.filter((student) => student.status === "unconfirmed").length;

export function closingBar(review) {
  const { state } = review.session;
  const here = review.students.filter(attended).length;
  const outlook = {
    open: unseen(review) ? `${unseen(review)} will be absent` : "Everyone is marked",
    closed: "Register closed",
    cancelled: "Session cancelled",
  };
  const reopen = () => review.change(post(`${review.path}/reopen`), "Reopened.");
  return [
    h(
      "p.grow",
      h("span.title", `${here} of ${review.students.length} here`),
      h("span.detail", outlook[state]),
    ),
    iconButton("undo", review.undo ? `Undo: ${review.undo}` : "Undo", () => undo(review), {
      disabled: !review.undo,
      "data-key": "undo",
    }),
    singleTaps(
      state === "open"
        ? button("Close register", () => close(review), { kind: "primary", "data-key": "state" })
        : button("Reopen", reopen, { "data-key": "state" }),
    ),
  ];
}

async function undo(review) {
  const { action, complete } = await review.change(post(`${review.path}/undo`));
  toast(
    complete ? `Undone: ${action}.` : `Partly undone: ${action}. The rest has been changed since.`,
  );
}

async function close(review) {
  // A colleague's photo or a student's claim may have come since the page was drawn.
  await review.load();
  const unfinished = review.pending_photos + review.unsent.length;
  const doubts = [
    review.open_suggestions &&
      `${count(review.open_suggestions, "suggested face")} not checked yet.`,
    unfinished &&
      `${count(unfinished, "upload")} still being processed. Anyone found later becomes present.`,
    review.claims.length &&
      `${count(review.claims.length, "request")} from students not answered yet.`,
    unseen(review) && !review.students.some(attended) && "Nobody has been marked as here.",
  ].filter(Boolean);
  const warning = [
    doubts.map((doubt) => note("warn", doubt)),
    h("p", `Closing marks ${count(unseen(review), "student")} absent.`),
  ];
  if (doubts.length && !(await confirm("Close the register?", warning, "Close anyway", "primary")))
    return;
  await review.change(post(`${review.path}/close`), "Register closed and saved.");
}
