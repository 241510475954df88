// Says, on every page, which photos are on their way and which were refused.

import { saveFile } from "../kit/api.js";
import { dialog, menu } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { count, joined, moment } from "../kit/format.js";
import { toast } from "../kit/toasts.js";
import { button, list, note, progress, row } from "../kit/widgets.js";
import * as outbox from "./outbox.js";

export function showOutboxIn(holder) {
  outbox.events.addEventListener("change", () => {
    const refused = outbox.waiting().filter((item) => item.refusal);
    const queued = outbox.waiting().filter((item) => !item.refusal);
    fill(holder, queued.length > 0 && queueNote(queued), refused.map(refusalNote));
  });
  outbox.events.addEventListener("refused", () => scrollTo(0, 0));
  outbox.events.addEventListener("sent", ({ detail }) => {
    if (detail.delay) toast(`The photo for ${detail.label} has been sent.`);
  });
}

function queueNote(queued) {
  const photos = count(queued.length, "photo");
  const sending = queued.find((item) => item.progress != null);
  if (sending?.progress === 1) return note("info", ["Finding faces…", progress("Finding faces")]);
  if (sending || !queued[0].delay) {
    return note("info", [`Sending ${photos}…`, progress("Sending", sending?.progress ?? 0)]);
  }
  const advice = queued.every((item) => item.isKept)
    ? "Kept on this device, and sent when Adsum is open with a connection."
    : "Keep this page open: this browser cannot store photos.";
  const text = h(
    "div",
    { role: "status" },
    h("span.title", `${photos} waiting to be sent`),
    advice,
  );
  return note(
    "warn",
    text,
    button("Send now", outbox.flush, { kind: "small" }),
    button("Details", () => showQueue(queued), { kind: "small" }),
  );
}

const saveCopy = (item) => saveFile(new Blob([item.bytes]), item.name);

async function showQueue(queued) {
  const item = await dialog("Waiting to be sent", (close) =>
    list(
      queued.map((each) =>
        row({
          title: joined(each.label, moment(each.addedAt)),
          detail: each.delay,
          action: () => close(each),
        }),
      ),
    ),
  );
  if (item)
    await menu(item.label, [
      ["download", "Save a copy", () => saveCopy(item)],
      ["trash", "Discard without sending", () => outbox.discard(item)],
    ]);
}

const refusalNote = (item) =>
  note(
    "bad",
    h(
      "div",
      { role: "alert" },
      h("span.title", `The photo for ${item.label} was not accepted`),
      item.refusal,
    ),
    h(
      "div.actions",
      button("Try again", () => outbox.sendAgain(item), { kind: "small" }),
      button("Save a copy", () => saveCopy(item), { kind: "small" }),
      button("Discard", () => outbox.discard(item), { kind: "small" }),
    ),
  );
