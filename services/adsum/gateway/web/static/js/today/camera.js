// From the phone's own camera, which gives every pixel of its sensor, to the outbox.

import { go } from "../kit/router.js";
import { chooseFiles } from "../kit/widgets.js";
import * as outbox from "./outbox.js";

const JUST_TAKEN_MS = 120_000;

/** Some phones write no capture time in the file, so a photo that is fresh is given one. */
async function shoot() {
  const [file] = await chooseFiles({ accept: "image/*", capture: "environment" });
  const isFresh = file && Math.abs(Date.now() - file.lastModified) < JUST_TAKEN_MS;
  return { file, takenAt: isFresh ? new Date(file.lastModified).toISOString() : null };
}

export async function takePhoto(target) {
  const { file, takenAt } = await shoot();
  if (file) await outbox.add(target, file, takenAt);
}

export async function choosePhotos(target) {
  const files = await chooseFiles({ accept: "image/*,.heic,.heif", multiple: true });
  for (const file of files) await outbox.add(target, file, null);
}

/** Camera, then the review. With no connection the photo waits, and the page stays. */
export async function takeAttendance(target) {
  const { file, takenAt } = await shoot();
  if (!file) return;
  const from = location.hash;
  const { id } = await outbox.add(target, file, takenAt);
  const review = ({ sessionId }) => location.hash === from && go(`/sessions/${sessionId}`);
  if (!navigator.onLine) return;
  if (target.sessionId) review(target);
  else outbox.events.addEventListener("sent", ({ detail }) => detail.id === id && review(detail));
}
