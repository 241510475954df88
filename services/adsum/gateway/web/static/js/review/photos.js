// A session's photos, and the adding of more.

import { del, upload } from "../kit/api.js";
import { confirm, menu } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { count } from "../kit/format.js";
import { button, chooseFiles, empty, note, progress } from "../kit/widgets.js";
import { choosePhotos, takePhoto } from "../today/camera.js";
import { createViewer, photoTabs } from "../viewer/viewer.js";
import { nameDrawnBox, openFace } from "./naming.js";

const LEGEND = [
  ["matched", "Matched"],
  ["doubtful", "To check"],
  ["unknown", "No name"],
];

const FLAGS = {
  seen_in_another_session: "also used for another session",
  taken_at_another_time: "not taken during this session",
};

export function photoPane(review) {
  const [tabs, holder, notes, sending] = [
    h("div.stack"),
    h("div.stack"),
    h("div.stack"),
    h("div.stack"),
  ];
  let shown, viewer;
  let newestId;

  function draw(wantedId = shown?.id) {
    const photos = review.viewable;
    // A photo that has just arrived is the one to look at.
    if (photos.at(-1)?.id !== newestId) wantedId = newestId = photos.at(-1)?.id;
    const photo = photos.find((each) => each.id === wantedId) ?? photos.at(-1);
    if (photo && photo.id !== shown?.id) fill(holder, (viewer = viewerOf(review, photo)).element);
    shown = photo;
    if (photo)
      viewer.showFaces(
        review.faces
          .filter((face) => face.photo_id === photo.id)
          .map((face) => boxOf(review, face)),
      );
    else fill(holder, invitation(review, addMore));
    fill(tabs, photoTabs(photos, photo?.id, draw));
    fill(notes, progressNotes(review), flagNotes(photos), retakeNote(review));
  }

  async function sendVideo() {
    const [file] = await chooseFiles({ accept: "video/*" });
    if (!file) return;
    const onProgress = (share) =>
      fill(
        sending,
        note("info", [
          "Sending the video. Keep this page open.",
          progress("Sending the video", share),
        ]),
      );
    await review
      .change(upload(`${review.path}/videos`, file, { onProgress }))
      .finally(() => fill(sending));
  }

  const addMore = () =>
    menu("Add to this session", [
      ["camera", "Take a photo", () => takePhoto(review.target)],
      ["image", "Choose photos", () => choosePhotos(review.target)],
      ["video", "Add a video that pans the room", sendVideo],
    ]);

  async function deleteShown() {
    const { id } = shown;
    if (
      !(await confirm(
        "Delete this photo?",
        "The marks that came from it are taken back.",
        "Delete",
      ))
    )
      return;
    await review.change(del(`/photos/${id}`), "Photo deleted.");
  }

  function reveal(face) {
    draw(face.photo_id);
    viewer.reveal(face.id);
  }

  return {
    element: h("div.stack", sending, tabs, holder, notes),
    draw,
    addMore,
    deleteShown,
    reveal,
  };
}

const viewerOf = (review, photo) =>
  createViewer({
    photo,
    fullUrl: `/photos/${photo.id}/image`,
    legend: LEGEND,
    drawLabel: "Draw a box round a missed face",
    onPick: (id) =>
      openFace(
        review,
        review.faces.find((face) => face.id === id),
      ),
    onDraw: (box) => nameDrawnBox(review, photo, box),
  });

function boxOf(review, face) {
  const { id, box, decision } = face;
  const name = review.nameOf(face);
  if (decision === "matched") return { id, box, name, kind: "matched", label: `${name}, matched` };
  if (decision === "suggested")
    return { id, box, name: `${name}?`, kind: "doubtful", label: `Maybe ${name}` };
  return { id, box, kind: "unknown", label: face.reviewed ? "Not a student" : "Face with no name" };
}

function invitation(review, addMore) {
  if (review.session.state === "cancelled") return null;
  if (review.photos.some((photo) => photo.purged))
    return note("info", "The photos are no longer kept. Their marks stand.");
  if (review.pending_photos || review.unsent.length) return null;
  return empty(
    "camera",
    "No photo yet",
    "Face the class from the front. A large hall can take several photos.",
    h(
      "div.buttons",
      button("Take photo", () => takePhoto(review.target), { kind: "primary", symbol: "camera" }),
      button("Upload", addMore, { symbol: "upload" }),
    ),
  );
}

function progressNotes(review) {
  const failure = (what, path) => (each) =>
    each.state === "failed" &&
    note(
      "bad",
      `A ${what} could not be used. ${each.problem}`,
      button("Remove", () => review.change(del(`${path}/${each.id}`)), { kind: "small" }),
    );
  const pending = review.photos.filter((photo) => photo.state === "pending");
  return [
    pending.length > 0 &&
      note("info", [
        `${count(pending.length, "photo")} saved, and waiting for faces to be found. You can leave this page.`,
        progress("Waiting"),
      ]),
    review.pendingVideos.map((video) =>
      note("info", [
        "Finding faces in the video. You can leave this page.",
        progress("Finding faces in the video", video.progress),
      ]),
    ),
    review.photos.map(failure("photo", "/photos")),
    review.videos.map(failure("video", "/videos")),
  ];
}

const flagNotes = (photos) =>
  Object.entries(FLAGS).map(([flag, meaning]) => {
    const numbers = photos.flatMap((photo, place) => (photo.flags.includes(flag) ? place + 1 : []));
    const which =
      photos.length === 1
        ? "This photo was"
        : numbers.length === 1
          ? `Photo ${numbers} was`
          : `Photos ${numbers.join(", ")} were`;
    return numbers.length > 0 && note("warn", `${which} ${meaning}.`);
  });

/** Advice on an earlier photo has been taken, or passed over. */
function retakeNote(review) {
  const advice = review.viewable.at(-1)?.advice ?? [];
  if (!advice.length || review.session.state !== "open") return null;
  const retake = button("Add a photo", () => takePhoto(review.target), {
    kind: "small",
    symbol: "camera",
  });
  return note("warn", advice.map(({ message }) => message).join(" "), retake);
}
