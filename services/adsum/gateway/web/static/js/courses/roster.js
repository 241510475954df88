// Importing a roster: a dry run first, and a question where the file cannot be worked out.

import { upload } from "../kit/api.js";
import { dialog } from "../kit/dialogs.js";
import { fill, h } from "../kit/dom.js";
import { count, sentence } from "../kit/format.js";
import { form } from "../kit/forms.js";
import { refresh } from "../kit/router.js";
import { toast } from "../kit/toasts.js";
import { button, inParts, list, note, row, stats } from "../kit/widgets.js";

const COLUMNS = {
  student_id: "Student id",
  name: "Full name",
  first_name: "First name",
  last_name: "Last name",
  email: "Email",
  section: "Section",
};
const NAMED = 12;

const FILE_FIELDS = [
  {
    name: "file",
    label: "Roster file",
    type: "file",
    hint: "From Canvas, Moodle, Blackboard, Brightspace or OneRoster, or your own CSV, XLSX or ODS.",
  },
  {
    name: "replace",
    label: "Remove students who are not in the file",
    type: "checkbox",
    hint: "Their past attendance is kept.",
  },
];

export async function importRoster(course) {
  const done = await dialog("Import a roster", (close) => {
    const holder = h("div.stack");
    const send = (file, query) => upload(`${course.path}/roster`, file, { query });
    const start = () =>
      fill(
        holder,
        form({
          fields: FILE_FIELDS,
          label: "Preview",
          submit: ({ file, replace }) => preview(file, { replace }),
        }),
      );
    const back = () => button("Start again", start);

    async function preview(file, options) {
      const again = (more) => preview(file, { ...options, ...more });
      try {
        const plan = await send(file, { ...options, dry_run: true });
        const remap =
          plan.headers.length > 0 &&
          button(
            "Change columns",
            () => mapColumns(plan.headers, { ...numbered(plan), ...options }, again),
            { kind: "quiet.small" },
          );
        fill(
          holder,
          summary(plan),
          remap,
          form({
            label: "Import",
            extra: back(),
            submit: async () => close(await send(file, options)),
          }),
        );
      } catch (error) {
        const { columns, parts, recognised = {} } = error.document ?? {};
        const known = numbered({ columns: recognised, headers: columns });
        if (columns?.length) mapColumns(columns, { ...known, ...options }, again, error.message);
        else if (parts?.length) choosePart(parts, again, error.message);
        else throw error;
      }
    }

    function choosePart(parts, submit, message) {
      const fields = [
        {
          name: "part",
          label: "Import",
          type: "checkboxes",
          options: parts.map((part) => [part, part]),
        },
      ];
      fill(
        holder,
        note("warn", message),
        form({ fields, submit, label: "Preview", extra: back() }),
      );
    }

    function mapColumns(columns, values, again, message) {
      const options = [
        [null, "None"],
        ...columns.map((header, place) => [String(place + 1), header || `Column ${place + 1}`]),
      ];
      const fields = Object.entries(COLUMNS).map(([name, label]) => ({
        name,
        label,
        options,
        type: "select",
        optional: true,
        half: true,
      }));
      fields.push({
        name: "no_header",
        label: "The first row is a student, not headings",
        type: "checkbox",
      });
      const submit = (chosen) =>
        again(
          Object.fromEntries(Object.entries(chosen).map(([name, column]) => [name, column ?? ""])),
        );
      fill(
        holder,
        message && note("warn", message),
        form({ fields, values, submit, label: "Preview", extra: back() }),
      );
    }

    return start();
  });
  if (!done) return;
  await refresh();
  toast(
    `Imported: ${done.added.length} added, ${done.changed.length} changed, ${done.removed.length} removed.`,
  );
}

/** Columns are chosen by number, since two may have one heading. */
const numbered = ({ columns, headers }) =>
  Object.fromEntries(
    Object.entries(columns).map(([name, header]) => [name, String(headers.indexOf(header) + 1)]),
  );

function summary({ added, changed, removed, unchanged, skipped, notes, columns }) {
  const read = Object.entries(columns).map(
    ([name, header]) => `${COLUMNS[name] ?? sentence(name)} from “${header}”`,
  );
  const some = removed.slice(0, NAMED).join(", ") + (removed.length > NAMED ? "…" : "");
  const remarks = [
    ...skipped.map((each) => ["Skipped", each]),
    ...notes.map((each) => ["Check", each]),
  ];
  const remarkRow = ([verb, { line, reason }]) =>
    row({ title: line ? `${verb} line ${line}` : verb, detail: reason });
  return [
    h("p", { role: "status" }, "Nothing has changed yet. This is what importing would do."),
    stats(
      ["Added", added.length],
      ["Changed", changed.length],
      ["Removed", removed.length],
      ["Same", unchanged],
    ),
    removed.length > 0 &&
      note("warn", `${count(removed.length, "student")} would leave the roster: ${some}`),
    inParts(remarks, (part) => list(part.map(remarkRow)), 4),
    read.length > 0 && h("p.hint", `${read.join("; ")}.`),
  ];
}
