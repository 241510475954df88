// Guides a student through their selfies. The server judges each at once, and says what to change.

import { upload } from "../kit/api.js";
import { dialog } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { toast } from "../kit/toasts.js";
import { button, chooseFiles, note } from "../kit/widgets.js";

export const POSES = {
  front: "Look straight at the camera",
  left: "Turn your head a little to your left",
  right: "Turn your head a little to your right",
};

export async function takeSelfies(poses) {
  const video = h("video", { autoplay: true, playsinline: true, "aria-hidden": true });
  const mirror = h("div.selfie", { hidden: true }, video);
  video.muted = true;
  video.onloadeddata = () => (mirror.hidden = false);
  // With no live camera, as over plain HTTP or in most frames, the phone's camera app stands in.
  const devices =
    document.featurePolicy?.allowsFeature("camera") === false ? null : navigator.mediaDevices;
  const camera = devices
    ?.getUserMedia({ video: { facingMode: "user", width: { ideal: 1280 } } })
    .then(
      (stream) => (video.srcObject = stream),
      () => null,
    );

  const finished = await dialog("Your selfies", (close) => {
    const [prompt, feedback] = [h("div.centred", { role: "status" }), h("div", { role: "alert" })];
    let place = 0;
    const guide = () =>
      fill(
        prompt,
        h("p.detail", `Step ${place + 1} of ${poses.length}`),
        h("p.title", POSES[poses[place]]),
      );

    async function send(file) {
      if (!file) return;
      try {
        await upload(`/me/selfies/${poses[place]}`, file, { method: "PUT" });
      } catch (error) {
        return fill(feedback, note("warn", error.message));
      }
      if (++place === poses.length) return close(true);
      fill(feedback, note("good", "That one is good."));
      guide();
    }

    const choose = async (capture) => send((await chooseFiles({ accept: "image/*", capture }))[0]);
    const take = async () => (mirror.hidden ? choose("user") : send(await snapshot(video)));
    guide();
    return [
      prompt,
      mirror,
      feedback,
      h(
        "div.buttons",
        button("Choose a file", () => choose(null)),
        button("Take selfie", take, { kind: "primary", symbol: "camera" }),
      ),
    ];
  });
  camera?.then((stream) => stream?.getTracks().forEach((track) => track.stop()));
  if (finished) toast("Sent to your teacher to approve.");
}

/** The frame as the camera saw it: only the preview is mirrored. */
function snapshot(video) {
  const canvas = h("canvas", { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92));
}
