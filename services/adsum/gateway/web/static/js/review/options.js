// What is seldom done to a session.

import { sessionFields } from "../courses/sessions.js";
import { all, del, download, patch, post } from "../kit/api.js";
import { confirm, dialog, edit, menu } from "../kit/dialogs.js";
import { joined, moment } from "../kit/format.js";
import { redirect } from "../kit/router.js";
import { SOURCES, statusBadge } from "../kit/statuses.js";
import { inParts, list, row } from "../kit/widgets.js";
import { isClaiming, openRound } from "./claims.js";

export function sessionOptions(review, photos) {
  const hasPhoto = review.viewable.length > 0;
  const cancel = () =>
    review.change(post(`${review.path}/cancel`), "Cancelled. It counts for nobody.");
  return menu("This session", [
    hasPhoto &&
      !isClaiming(review) && ["people", "Let students find themselves", () => openRound(review)],
    ["clock", "History of changes", () => showHistory(review)],
    ["download", "Download for Moodle", () => download(`${review.path}/moodle.csv`)],
    review.isManaged && ["edit", "Change time or title", () => editSession(review)],
    review.isManaged &&
      review.session.state !== "cancelled" && ["cross", "Cancel this session", cancel],
    hasPhoto && ["trash", "Delete this photo", photos.deleteShown],
    review.isManaged && ["trash", "Delete this session", () => deleteSession(review)],
  ]);
}

async function showHistory(review) {
  const changes = (await all(`${review.path}/changes`)).reverse();
  const changeRow = (change) =>
    row({
      title: review.nameOf(change) ?? "An erased student",
      detail: joined(SOURCES[change.source], change.changed_by, moment(change.changed_at)),
      end: change.status && statusBadge(change.status),
    });
  await dialog("History of changes", () =>
    inParts(changes, (part) => list(part.map(changeRow), "Nothing has changed yet.")),
  );
}

async function editSession({ session, path }) {
  const fields = sessionFields(await all(`/courses/${session.course_id}/sections`));
  const values = { ...session, starts_at: session.starts_at.slice(0, 16) };
  await edit("Change this session", { fields, values, submit: (body) => patch(path, body) });
}

async function deleteSession({ session, path }) {
  if (
    !(await confirm(
      "Delete this session?",
      "Its photos and its register are deleted for good.",
      "Delete",
    ))
  )
    return;
  await del(path);
  await redirect(`/courses/${session.course_id}`);
}
