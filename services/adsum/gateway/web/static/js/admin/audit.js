import { download } from "../kit/api.js";
import { ask, dialog } from "../kit/dialogs.js";
import { addDays, date, joined, moment, sentence } from "../kit/format.js";
import { DAY_RANGE } from "../kit/forms.js";
import { pagedList } from "../kit/paged.js";
import { go } from "../kit/router.js";
import { badge, facts, iconButton, linkButton, note, row } from "../kit/widgets.js";

const KINDS = ["sign_in", "access", "consent", "face_data", "export", "deletion", "change"];

const FILTERS = [
  {
    name: "kind",
    label: "Kind",
    type: "select",
    optional: true,
    options: [[null, "Any"], ...KINDS.map((kind) => [kind, sentence(kind)])],
  },
  { name: "student_id", label: "Student id", optional: true },
  ...DAY_RANGE.map((field) => ({ ...field, optional: true })),
];

const startOf = (day) => day && new Date(`${day}T00:00`).toISOString();

export async function auditPage({ query }) {
  const values = Object.fromEntries(query);
  const { kind, student_id, account_id, first_day, last_day } = values;
  const filter = {
    kind,
    student_id,
    account_id,
    since: startOf(first_day),
    until: startOf(last_day && addDays(last_day, 1)),
  };
  const applied = joined(
    kind && sentence(kind),
    student_id && `Student ${student_id}`,
    account_id && "One account",
    first_day && `From ${date(first_day)}`,
    last_day && `To ${date(last_day)}`,
  );

  async function choose() {
    const chosen = await ask("Filter", {
      fields: FILTERS,
      values,
      label: "Show",
      submit: (given) => given,
    });
    if (chosen)
      go(
        `/admin/audit?${new URLSearchParams(Object.entries({ account_id, ...chosen }).filter(([, value]) => value))}`,
      );
  }

  return {
    title: "Audit log",
    back: "/admin",
    actions: [
      iconButton("settings", "Filter", choose),
      iconButton("download", "Export as CSV", () => download("/audit.csv", filter)),
    ],
    content: [
      applied && note("info", applied, linkButton("Show all", "#/admin/audit", { kind: "small" })),
      await pagedList("/audit", filter, eventRow, "Nothing is logged for this."),
    ],
  };
}

function eventRow(event) {
  const details = Object.entries(event.details).map(([name, value]) => [
    sentence(name),
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  const open = () =>
    dialog(sentence(event.action), () =>
      facts({
        When: moment(event.at),
        Who: joined(event.actor, event.email),
        ...(event.student_id && { Student: event.student_id }),
        ...Object.fromEntries(details),
      }),
    );
  return row({
    title: sentence(event.action),
    detail: joined(event.actor, moment(event.at)),
    end: badge(sentence(event.kind)),
    action: open,
    key: event.id,
  });
}
