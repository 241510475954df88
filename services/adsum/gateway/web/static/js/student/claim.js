// A student finds their own face in a session's photo, or gives a reason for being away.

import { del, get, put } from "../kit/api.js";
import { edit } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { joined, moment, when } from "../kit/format.js";
import { cutOut, figures } from "../kit/pictures.js";
import { refresh } from "../kit/router.js";
import { SOURCES, statusBadge } from "../kit/statuses.js";
import { button, linkButton, list, note, row, section } from "../kit/widgets.js";
import { createViewer, photoTabs } from "../viewer/viewer.js";

export async function mySessionPage({ id }) {
  const session = await get(`/me/sessions/${id}`);
  const consent = session.open_to === "claim" ? await get("/me/consent") : null;
  const address = `/me/sessions/${id}/claim`;
  const mayAsk = session.open_to && session.claim?.state !== "open";
  return {
    title: joined(session.course_code, session.title ?? session.course_name),
    subtitle: when(session.starts_at),
    back: "/me",
    content: [
      list([
        row({
          title: "Your record",
          detail: SOURCES[session.source],
          end: statusBadge(session.status),
        }),
      ]),
      session.claim && standing(session.claim, address),
      ["none", "outdated"].includes(consent?.state) && askConsent(),
      mayAsk && session.photos.length > 0 && findYourself(session.photos, address),
      mayAsk &&
        session.open_to === "dispute" &&
        button(
          session.photos.length ? "Give a reason instead" : "Give a reason",
          () => giveReason(address),
          { symbol: "edit" },
        ),
      mayAsk &&
        session.open_to === "claim" &&
        !session.photos.length &&
        h("p.muted", "There is no photo to find yourself in yet."),
      mayAsk &&
        session.open_until &&
        h("p.hint.centred", `You can answer until ${moment(session.open_until)}.`),
      !session.open_to &&
        !session.claim &&
        session.status === "absent" &&
        h("p.muted", "If this is wrong, speak to your teacher."),
    ],
  };
}

const askConsent = () =>
  note(
    "info",
    "Your pick counts for this class either way. It helps later photos find you only if you agree to the notice.",
    linkButton("Read the notice", "#/me/face", { kind: "small" }),
  );

function standing({ state, answer }, address) {
  if (state === "open")
    return note(
      "info",
      "Sent. Your teacher will accept or decline it.",
      button("Take it back", () => del(address).then(refresh), { kind: "small" }),
    );
  return note(state === "accepted" ? "good" : "warn", [
    h("span.title", `Your teacher ${state} your request.`),
    answer,
  ]);
}

function findYourself(photos, address) {
  const [tabs, holder] = [h("div.stack"), h("div")];

  function show(id) {
    const photo = photos.find((each) => each.id === id);
    const offer = (box, body) =>
      edit("Is this you?", {
        intro: figures([[cutOut(photo, box), null]], "large"),
        label: "Yes, send to my teacher",
        submit: () => put(address, body),
      });
    const viewer = createViewer({
      photo,
      fullUrl: photo.image_url,
      drawLabel: "Draw a box round your face",
      onPick: (faceId) =>
        offer(photo.faces.find((face) => face.id === faceId).box, { face_id: faceId }),
      onDraw: (box) => offer(box, { photo_id: photo.id, box }),
    });
    viewer.showFaces(
      photo.faces.map((face, place) => ({ ...face, kind: "unknown", label: `Face ${place + 1}` })),
    );
    fill(tabs, photoTabs(photos, id, show));
    fill(holder, viewer.element);
  }

  show(photos[0].id);
  return section(
    "Were you there?",
    null,
    h("p.muted", "Zoom in and tap your face. If it has no box, draw one."),
    tabs,
    holder,
  );
}

const giveReason = (address) =>
  edit("Give a reason", {
    fields: [{ name: "reason", label: "What should your teacher know?", type: "textarea" }],
    label: "Send to my teacher",
    submit: (body) => put(address, body),
  });
