// A course's ties to an LMS: an LTI link, and a Moodle attendance activity.

import { manages, taughtCourses } from "../account/me.js";
import { del, get, patch, post, put } from "../kit/api.js";
import { ask, edit, menuButton, remove } from "../kit/dialogs.js";
import { count, joined, moment } from "../kit/format.js";
import { go, refresh } from "../kit/router.js";
import { STATUSES } from "../kit/statuses.js";
import { toast } from "../kit/toasts.js";
import { button, card, facts, list, note, section } from "../kit/widgets.js";

const ACRONYMS = { present: "P", late: "L", excused: "E", absent: "A" };

const act = (path, message) => async () => {
  await post(path).finally(refresh);
  toast(message);
};

export async function ltiLink(course) {
  const address = `${course.path}/lti`;
  const link = await get(address);
  if (!link) return null;
  const others = taughtCourses().filter(({ id }) => id !== course.id && manages(id));
  const fields = [
    { name: "sync_roster", label: "Keep the roster in step", type: "checkbox" },
    { name: "send_grades", label: "Send the attendance grade", type: "checkbox" },
  ];
  async function move() {
    const choice = {
      name: "course_id",
      label: "Launches open",
      type: "select",
      options: others.map(({ id, code, name }) => [id, joined(code, name)]),
    };
    const moved = await ask("Link another course instead", {
      fields: [choice],
      submit: (body) => patch(address, body),
    });
    if (moved) go(`/courses/${moved.course_id}/set-up`);
  }
  const standing = (isOn, at) => (isOn ? (at ? `Up to date on ${moment(at)}` : "Not yet") : "Off");
  return section(
    link.platform_name,
    menuButton(link.platform_name, [
      ["people", "Fetch the roster now", act(`${address}/roster`, "The roster is up to date.")],
      [
        "upload",
        "Send every grade again",
        act(`${address}/grades`, "The grades are on their way."),
      ],
      [
        "edit",
        "Choose what is shared",
        () =>
          edit("What is shared", { fields, values: link, submit: (body) => patch(address, body) }),
      ],
      others.length > 0 && ["link", "Link another course instead", move],
      [
        "trash",
        "Unlink",
        () =>
          remove(
            "Unlink this course?",
            "It stays here. A teacher's next launch makes a new one.",
            () => del(address),
            "Unlink",
          ),
      ],
    ]),
    [link.roster_problem, link.grades_problem].map((problem) => problem && note("bad", problem)),
    card(
      facts({
        Course: link.title,
        Roster: standing(link.sync_roster, link.roster_synced_at),
        Grades: standing(link.send_grades, link.grades_sent_at),
      }),
    ),
  );
}

export async function moodleLink(course) {
  const address = `${course.path}/moodle`;
  const link = await get(address);
  const connect = () =>
    edit("Moodle attendance", {
      fields: [
        { name: "activity_url", label: "The activity's address", type: "url" },
        { name: "token", label: "Web service token", attributes: { autocomplete: "off" } },
        ...Object.entries(ACRONYMS).map(([name, value]) => ({
          name,
          label: `Letter for ${STATUSES[name].label.toLowerCase()}`,
          value,
          half: true,
        })),
      ],
      values: { ...link, ...link?.acronyms },
      submit: ({ activity_url, token, ...acronyms }) =>
        put(address, { activity_url, token, acronyms }),
    });
  if (!link) {
    return section(
      "Moodle attendance",
      button("Connect", connect, { kind: "small.soft", symbol: "link" }),
      list([], "Closed registers can be sent to a Moodle attendance activity."),
    );
  }
  const distinct = (key) => [...new Set(link.sessions.flatMap((push) => push[key] ?? []))];
  const sent = link.sessions.filter((push) => push.sent_at && !push.waiting && !push.problem);
  return section(
    "Moodle attendance",
    menuButton("Moodle attendance", [
      [
        "upload",
        "Send every session again",
        act(`${address}/push`, "The registers are on their way."),
      ],
      ["edit", "Change", connect],
      [
        "trash",
        "Disconnect",
        () =>
          remove(
            "Disconnect Moodle?",
            "What was sent stays there.",
            () => del(address),
            "Disconnect",
          ),
      ],
    ]),
    distinct("problem").map((problem) => note("bad", problem)),
    distinct("unmatched").length > 0 &&
      note("warn", `Not found in Moodle: ${distinct("unmatched").join(", ")}.`),
    card(
      facts({
        Activity: link.activity_url,
        Sent: `${sent.length} of ${count(link.sessions.length, "session")}`,
      }),
    ),
  );
}
