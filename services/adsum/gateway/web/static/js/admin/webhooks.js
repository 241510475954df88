import { courseChoice } from "../account/keys.js";
import { all, del, get, patch, post } from "../kit/api.js";
import { confirm, edit, menu, menuButton, showSecret } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { count, joined, moment, sentence } from "../kit/format.js";
import { pagedList } from "../kit/paged.js";
import { redirect, refresh } from "../kit/router.js";
import { toast, toastProblem } from "../kit/toasts.js";
import { actions, badge, button, empty, facts, list, note, row, section } from "../kit/widgets.js";

const TYPES = [
  "record.changed",
  "session.closed",
  "session.reopened",
  "session.cancelled",
  "session.deleted",
];
const typeName = (type) => sentence(type.replace(".", " "));

const FIELDS = [
  {
    name: "url",
    label: "Address",
    type: "url",
    attributes: { placeholder: "https://example.edu/hooks/adsum" },
  },
  { name: "description", label: "Description", optional: true },
  {
    name: "types",
    label: "Events",
    type: "checkboxes",
    value: TYPES,
    options: TYPES.map((type) => [type, typeName(type)]),
  },
];
const described = (body) => ({ ...body, description: body.description ?? "" });

const STATES = {
  delivered: ["Delivered", "good", "check"],
  pending: ["Pending", "warn", "clock"],
  failed: ["Failed", "bad", "cross"],
};

const health = ({ enabled, failures }) =>
  enabled
    ? failures
      ? badge("Failing", "bad", "alert")
      : badge("On", "good", "check")
    : badge("Paused", "plain", "dash");
const showSigningSecret = ({ secret }) => showSecret("Signing secret", "Secret", secret);

export async function webhooksPage() {
  const hooks = await all("/webhooks");
  async function create() {
    const fields = [...FIELDS, courseChoice(await all("/courses"))];
    const hook = await edit("New webhook", {
      fields,
      label: "Create webhook",
      submit: (body) => post("/webhooks", described(body)),
    });
    if (hook) await showSigningSecret(hook);
  }
  const rows = hooks.map((hook) =>
    row({
      title: hook.description || new URL(hook.url).host,
      detail: hook.url,
      end: health(hook),
      href: `#/admin/webhooks/${hook.id}`,
    }),
  );
  return {
    title: "Webhooks",
    back: "/admin",
    actions: button("New webhook", create, { kind: "primary.small", symbol: "add" }),
    content: rows.length
      ? list(rows)
      : empty(
          "link",
          "No webhooks",
          "A webhook tells another system when a register closes or a record changes.",
        ),
  };
}

export async function webhookPage({ id }) {
  const address = `/webhooks/${id}`;
  const hook = await get(address);

  async function replay(path, body) {
    const { queued } = await post(path, body);
    await refresh();
    toast(`${count(queued, "message")} queued.`);
  }

  async function ping() {
    const { problem } = await post(`${address}/ping`);
    if (problem) toastProblem(problem);
    else toast("The receiver took the test message.");
  }

  const replaySince = () =>
    edit("Send events again", {
      fields: [{ name: "since", label: "Every event since", type: "datetime-local" }],
      label: "Send",
      submit: ({ since }) => post(`${address}/replay`, { since: new Date(since) }),
    });

  async function rotate() {
    if (
      await confirm(
        "Make a new secret?",
        "For 24 hours, messages are signed with the old one too.",
        "Make a new secret",
        "primary",
      )
    ) {
      await showSigningSecret(await post(`${address}/secret`));
    }
  }

  async function destroy() {
    if (
      !(await confirm(
        "Delete this webhook?",
        "Messages that are still waiting are not sent.",
        "Delete",
      ))
    )
      return;
    await del(address);
    await redirect("/admin/webhooks");
  }

  function deliveryRow({ id: deliveryId, event, state, queued_at, attempts }) {
    const outcomes = attempts.map((attempt, place) => [
      `Attempt ${place + 1}, ${moment(attempt.attempted_at)}`,
      attempt.problem ?? `Answered ${attempt.status}`,
    ]);
    const record = facts({
      ...Object.fromEntries(outcomes),
      Message: h("code", JSON.stringify(event)),
    });
    const open = () =>
      menu(
        typeName(event.type),
        [["undo", "Send again", () => replay(`${address}/deliveries/${deliveryId}/replay`)]],
        record,
      );
    return row({
      title: typeName(event.type),
      detail: joined(moment(queued_at), count(attempts.length, "attempt")),
      end: badge(...STATES[state]),
      action: open,
      key: deliveryId,
    });
  }

  return {
    title: hook.description || "Webhook",
    subtitle: hook.url,
    back: "/admin/webhooks",
    actions: menuButton("this webhook", [
      [
        "edit",
        "Change",
        () =>
          edit("Change webhook", {
            fields: FIELDS,
            values: hook,
            submit: (body) => patch(address, described(body)),
          }),
      ],
      [
        hook.enabled ? "dash" : "check",
        hook.enabled ? "Pause" : "Resume",
        () => patch(address, { enabled: !hook.enabled }).then(refresh),
      ],
      ["clock", "Send events again from a date", replaySince],
      ["key", "Make a new secret", rotate],
      ["trash", "Delete", destroy],
    ]),
    content: [
      hook.failures > 0 &&
        note("bad", `The last ${count(hook.failures, "attempt")} found the receiver down.`),
      actions(
        button("Send a test", ping, { kind: "wide" }),
        button("Retry undelivered", () => replay(`${address}/replay`, {}), { kind: "wide" }),
      ),
      section(
        "Deliveries",
        health(hook),
        await pagedList(`${address}/deliveries`, {}, deliveryRow, "None in the last 30 days."),
      ),
    ],
  };
}
