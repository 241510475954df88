// Checks against stand-ins: selfies to approve, and one face enrolled under two ids.

import { get, post } from "../kit/api.js";
import { h } from "../kit/dom.js";
import { joined, sentence } from "../kit/format.js";
import { figures, portrait, question } from "../kit/pictures.js";
import { path, refresh } from "../kit/router.js";
import { toast, toastProblem } from "../kit/toasts.js";
import { button, linkButton, note, section } from "../kit/widgets.js";

export async function portraitQuestions(course, prefix) {
  const [selfies, lookalikes] = await Promise.all(
    ["selfies", "lookalikes"].map((name) => get(`/courses/${course.id}/${name}`)),
  );
  const cards = (title, { items }, draw) =>
    items.length > 0 &&
    section(
      joined(prefix, `${title} (${items.length})`),
      null,
      h(
        "ul.cards",
        items.map((item) => draw(course, item)),
      ),
    );
  return [
    cards("Selfies to approve", selfies, selfieCard),
    cards("One face, two ids?", lookalikes, lookalikeCard),
  ];
}

function selfieCard(course, { name, student_id, portrait_url, resembles, selfies }) {
  const decide = (verb, done) => async () => {
    const { ids } = await post(`/courses/${course.id}/selfies/${verb}`, {
      ids: selfies.map(({ id }) => id),
    });
    await refresh();
    if (ids.length === selfies.length) return toast(`${done} ${name}'s selfies.`);
    toastProblem(
      `${done} ${ids.length} of ${name}'s selfies. The rest were retaken, withdrawn or decided meanwhile, or are your own.`,
    );
  };
  const shown = selfies.map((selfie) => [portrait(selfie.image_url), sentence(selfie.pose)]);
  return question({
    faces: figures([...shown, portrait_url && [portrait(portrait_url), "On file"]], "across"),
    title: name,
    detail: `${student_id} · Approve only if you know this is them`,
    more:
      resembles?.length > 0 &&
      note("warn", `This face looks like the one enrolled as ${resembles.join(", ")}.`),
    answers: [
      button("Decline", decide("decline", "Declined"), { "aria-label": `Decline ${name}` }),
      button("Approve", decide("approve", "Approved"), {
        kind: "soft",
        symbol: "check",
        "aria-label": `Approve ${name}`,
      }),
    ],
  });
}

const lookalikeCard = (course, { students }) =>
  question({
    faces: figures(students.map((student) => [portrait(student.portrait_url), student.student_id])),
    title: students.map((student) => student.name).join(" and "),
    detail: "If one portrait is wrong, delete it.",
    answers: students.map((student) =>
      linkButton(
        `Open ${student.student_id}`,
        path`#/courses/${course.id}/students/${student.student_id}`,
      ),
    ),
  });
