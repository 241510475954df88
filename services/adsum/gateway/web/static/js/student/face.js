// A student's consent, selfies and data.

import { download, get, put } from "../kit/api.js";
import { dialog, remove } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { count, sentence } from "../kit/format.js";
import { figures, portrait } from "../kit/pictures.js";
import { refresh } from "../kit/router.js";
import { toast } from "../kit/toasts.js";
import { badge, button, card, facts, list, note, row, section, tile } from "../kit/widgets.js";
import { POSES, takeSelfies } from "./selfies.js";

const PERIODS = {
  photo_days: ["A class photo", "after it is sent"],
  template_days: ["Face data", "after your last class"],
  selfie_days: ["A selfie that no teacher approves", "after it is sent"],
  renewal_days: ["Face data, if you do not agree to a new notice", "after that notice"],
};

export function noticeText({ text, retention }) {
  const periods = Object.entries(PERIODS).map(([name, [what, from]]) => [
    what,
    `${count(retention[name], "day")} ${from}`,
  ]);
  return h(
    "div.prose",
    text.split(/\n\s*\n/).map((paragraph) => h("p", paragraph)),
    h("h3", "When things are erased"),
    facts(Object.fromEntries(periods)),
  );
}

export async function myFacePage() {
  const [notice, consent, selfies] = await Promise.all([
    get("/notice"),
    get("/me/consent"),
    get("/me/selfies"),
  ]);
  const decide = (granted) => put("/me/consent", { granted, notice_version: notice.version });
  const exporting = {
    start: tile("download"),
    title: "Download my data",
    detail: "All that Adsum holds about you, as a zip",
    action: () => download("/me/export"),
  };
  return {
    title: "My face",
    content: [
      consent.state === "granted"
        ? [selfiesSection(selfies), given(notice, decide)]
        : choice(notice, consent, decide),
      section("My data", null, list([row(exporting)])),
    ],
  };
}

function choice(notice, { state }, decide) {
  const answer = (granted, message) => async () => {
    await decide(granted).finally(refresh);
    scrollTo(0, 0);
    toast(message);
  };
  return section(
    "Notice",
    null,
    state === "withdrawn" &&
      note(
        "info",
        "You have said no. Your teacher marks you by hand, and no face data of yours is kept.",
      ),
    state === "outdated" && note("warn", "This notice has changed since you agreed."),
    card(
      noticeText(notice),
      h(
        "div.buttons",
        state !== "withdrawn" &&
          button("No, mark me by hand", answer(false, "Your teacher will mark you by hand.")),
        button("I agree", answer(true, "Consent given.")),
      ),
    ),
  );
}

function given(notice, decide) {
  const text =
    "Your selfies and face data are erased at once. Your attendance stays, and your teacher marks you by hand.";
  return section(
    "Consent",
    badge("Given", "good", "check"),
    h(
      "div.buttons",
      button("Read the notice", () => dialog("Notice", () => noticeText(notice))),
      button(
        "Withdraw consent",
        () => remove("Withdraw consent?", text, () => decide(false), "Withdraw and erase"),
        { kind: "danger" },
      ),
    ),
  );
}

function selfiesSection({ enrolled, items }) {
  const byPose = (pose) => items.find((selfie) => selfie.pose === pose);
  const missing = Object.keys(POSES).filter((pose) => !byPose(pose));
  const isWaiting = items.some((selfie) => selfie.state === "waiting");
  const state = isWaiting
    ? badge("Waiting for a teacher", "warn", "clock")
    : enrolled && badge("Enrolled", "good", "check");
  const label = !items.length
    ? "Take three selfies"
    : missing.length
      ? "Take the rest"
      : "Take them again";
  const take = () => takeSelfies(missing.length ? missing : Object.keys(POSES)).then(refresh);
  return section(
    "Selfies",
    state,
    card(
      figures(
        Object.keys(POSES).map((pose) => [portrait(byPose(pose)?.image_url), sentence(pose)]),
        "large",
      ),
      h(
        "p.muted.centred",
        enrolled && !isWaiting
          ? "Class photos can find you."
          : "Once a teacher approves them, class photos can find you.",
      ),
      button(label, take, { kind: missing.length ? "primary" : "", symbol: "camera" }),
    ),
  );
}
