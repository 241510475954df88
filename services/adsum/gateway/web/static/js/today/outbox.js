// Every class photo is kept on the device first, and leaves it only once the server has it.
// If a reply is lost the photo is sent again, and the server counts the same photo once.

import { me } from "../account/me.js";
import { all, post, upload } from "../kit/api.js";
import { inTurn } from "../kit/credentials.js";
import { addDays } from "../kit/format.js";
import * as shelf from "./shelf.js";

const RETRY_MS = { first: 3000, most: 60_000 };
const EARLY_MS = 15 * 60_000;

/** Fires "change" whenever the queue does, "refused", and "sent" with the item as its `detail`. */
export const events = new EventTarget();

let items = [];
let retry;
let pause = RETRY_MS.first;
let running = Promise.resolve();

const changed = () => events.dispatchEvent(new Event("change"));

export const waiting = () => items.filter((item) => item.owner === me?.id);

export async function openOutbox() {
  await catchUp();
  flush();
}

/** `target` has a `label`, and a `sessionId` or else a `courseId`. */
export async function add(target, file, takenAt) {
  const item = {
    ...target,
    id: `${Date.now()}-${Math.random()}`,
    owner: me.id,
    addedAt: new Date().toISOString(),
    takenAt,
    name: file.name,
    // A File is only a reference, and the camera's own copy may be gone by the time it is sent.
    bytes: await file.arrayBuffer(),
  };
  item.isKept = await shelf.store({ ...item, isKept: true });
  items.push(item);
  changed();
  flush();
  return item;
}

export async function discard(item) {
  await shelf.remove(item);
  items = items.filter((each) => each.id !== item.id);
  changed();
}

export function sendAgain(item) {
  item.refusal = null;
  return flush();
}

export function flush() {
  running = running.then(() => inTurn("outbox", sendAll)).catch(reportError);
  return running;
}

/** Another tab may have added to the shelf, or sent from it. */
async function catchUp() {
  const before = new Set(items);
  const kept = await shelf.everything();
  if (kept) {
    const among = (some) => (item) => some.some((each) => each.id === item.id);
    const stillHere = items.filter(
      (item) => !item.isKept || !before.has(item) || among(kept)(item),
    );
    items = [...stillHere, ...kept.filter((item) => !among(items)(item))];
  }
  changed();
}

async function sendAll() {
  clearTimeout(retry);
  await catchUp();
  for (const item of waiting().filter((each) => !each.refusal)) {
    if (!waiting().includes(item)) continue;
    try {
      await sendOne(item);
      pause = RETRY_MS.first;
    } catch (error) {
      Object.assign(item, { progress: null, delay: error.message });
      if (error.isPassing || error.status === 401) retryLater();
      else refuse(item, error.message);
      changed();
    }
  }
}

function refuse(item, reason) {
  item.refusal = reason;
  events.dispatchEvent(new Event("refused"));
}

function retryLater() {
  clearTimeout(retry);
  retry = setTimeout(flush, pause);
  pause = Math.min(2 * pause, RETRY_MS.most);
}

async function sendOne(item) {
  const onProgress = (progress) => {
    item.progress = progress;
    changed();
  };
  item.sessionId ??= (await sessionAt(item.courseId, item.addedAt)).id;
  const file = new File([item.bytes], item.name);
  const fields = { taken_at: item.takenAt };
  const photo = await upload(`/sessions/${item.sessionId}/photos`, file, { fields, onProgress });
  await discard(item);
  events.dispatchEvent(new CustomEvent("sent", { detail: { ...item, photo } }));
}

/** The course's session at that moment, which is made if there is none, or no telling which. */
async function sessionAt(courseId, moment) {
  const path = `/courses/${courseId}/sessions`;
  const nearby = await all(path, { first_day: addDays(moment, -1), last_day: addDays(moment, 1) });
  const current = nearby.filter((session) => {
    const since = new Date(moment) - new Date(session.starts_at);
    return session.state !== "cancelled" && since >= -EARLY_MS && since <= session.minutes * 60_000;
  });
  const found =
    current.length === 1 ? current[0] : current.findLast((session) => !session.section_id);
  return found ?? post(path, { starts_at: `${moment.slice(0, 16)}Z` });
}

addEventListener("online", flush);
document.addEventListener("visibilitychange", () => document.hidden || flush());
addEventListener("signedout", () => setTimeout(changed));
addEventListener("beforeunload", (event) => {
  if (items.some((item) => !item.isKept)) event.preventDefault();
});
