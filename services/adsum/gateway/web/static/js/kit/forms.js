// Forms from a list of fields, whose names and values are those of the API's body.

import { fill, h, newId } from "./dom.js";
import { Problem } from "./http.js";
import { note, whileBusy } from "./widgets.js";

/** Each gives a control, and a function that reads its value. An empty field reads as null. */
const CONTROLS = {
  select({ options }, value, attributes) {
    // A browser takes an empty value as no answer to a question that needs one.
    const choices = options.map(([each, label]) =>
      h("option", { selected: each === value, value: String(each ?? "") }, label),
    );
    const control = h("select", attributes, choices);
    return [control, () => options[control.selectedIndex][0]];
  },
  textarea({ rows = 4 }, value, attributes) {
    const control = h("textarea", { ...attributes, rows, value });
    return [control, () => control.value.trim() || null];
  },
  lines(_, value, attributes) {
    const control = h("textarea", { ...attributes, rows: 2, value: value?.join("\n") });
    return [
      control,
      () =>
        control.value
          .split("\n")
          .map((line) => line.trim())
          .filter(Boolean),
    ];
  },
  checkbox(_, value, attributes) {
    const control = h("input", {
      ...attributes,
      type: "checkbox",
      required: false,
      checked: value,
    });
    return [control, () => control.checked];
  },
  file(_, __, attributes) {
    const control = h("input", { ...attributes, type: "file" });
    return [control, () => (control.multiple ? [...control.files] : control.files[0])];
  },
  input({ type }, value, attributes) {
    const control = h("input", { ...attributes, type, value });
    const text = () => (type === "password" ? control.value : control.value.trim());
    return [control, () => (text() === "" ? null : type === "number" ? Number(text()) : text())];
  },
};

function field(spec, value) {
  if (spec.type === "checkboxes") return checkboxes(spec, value ?? []);
  const { label, hint, type = "text", optional, half, name, attributes } = spec;
  const id = newId();
  const shared = { id, name, required: !optional, "aria-describedby": hint && `${id}-hint` };
  const make = CONTROLS[type] ?? CONTROLS.input;
  const [control, read] = make({ ...spec, type }, value, { ...shared, ...attributes });
  const isOptional = optional && type !== "select";
  const caption = h("label", { for: id }, label, isOptional && h("span.muted", " (optional)"));
  const help = hint && h("p.hint", { id: `${id}-hint` }, hint);
  if (type === "checkbox") return [h("div.field.inline", control, h("div", caption, help)), read];
  return [h(half ? "div.field.half" : "div.field", caption, control, help), read];
}

function checkboxes({ label, options, hint }, chosen) {
  const boxes = options.map(([each]) =>
    h("input", { type: "checkbox", checked: chosen.includes(each) }),
  );
  const labels = options.map(([, text], place) => h("label.choice", boxes[place], text));
  const group = h(
    "fieldset.field",
    h("legend", label),
    h("div.actions", labels),
    hint && h("p.hint", hint),
  );
  return [group, () => options.filter((_, place) => boxes[place].checked).map(([each]) => each)];
}

/** A refusal is shown above the button, and what was typed stays. */
export function form({
  fields = [],
  values = {},
  submit,
  label = "Save",
  kind = "primary",
  extra,
}) {
  const specs = fields.filter(Boolean);
  const built = specs.map((spec) =>
    field(spec, spec.name in values ? values[spec.name] : spec.value),
  );
  const problem = h("div.problem", { role: "alert" });
  const send = h(`button.button.${kind}`, label);
  const read = () => Object.fromEntries(specs.map(({ name }, place) => [name, built[place][1]()]));

  async function attempt() {
    fill(problem);
    try {
      await submit(read());
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      fill(problem, note("bad", inFormsWords(error.message, specs)));
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(send, attempt);
  };
  return h(
    "form.form",
    { onsubmit },
    built.map(([element]) => element),
    problem,
    h("div.buttons", extra, send),
  );
}

/** The API names a field `first_day`, and the form calls it "First day". */
function inFormsWords(detail, specs) {
  const labelOf = (name) => specs.find((spec) => spec.name === name)?.label ?? name;
  return detail.replace(/(?<=^|; )\w+(?=:)|\b[a-z]+_\w+/g, labelOf);
}

export const DAY_RANGE = [
  { name: "first_day", label: "First day", type: "date", half: true },
  { name: "last_day", label: "Last day", type: "date", half: true },
];

export function zoneField(zone = Intl.DateTimeFormat().resolvedOptions().timeZone) {
  const zones = [...new Set([...Intl.supportedValuesOf("timeZone"), "UTC", zone])].sort();
  const options = zones.map((each) => [each, each.replaceAll("_", " ")]);
  return { name: "timezone", label: "Time zone", type: "select", value: zone, options };
}
