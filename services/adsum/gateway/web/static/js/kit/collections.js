// A section that lists things which can be added, changed and deleted.

import { edit, menuButton, remove } from "./dialogs.js";
import { button, list, row, section } from "./widgets.js";

/**
 * `describe` gives an item's row. `create`, `update` and `destroy` call the API, and `deleting`
 * says what a deletion does. `more` gives further choices for an item's menu.
 */
export function collection({
  title,
  noun,
  items,
  none,
  describe,
  fields,
  editFields = fields,
  create,
  update,
  destroy,
  deleting,
  more,
  onCreated,
}) {
  async function add() {
    const created = await edit(`Add ${noun}`, { fields, submit: create });
    if (created) await onCreated?.(created);
  }
  const itemRow = (item) => {
    const { title: name, end, ...parts } = describe(item);
    const choices = [
      ...(more?.(item) ?? []),
      update && [
        "edit",
        "Change",
        () =>
          edit(`Change ${noun}`, {
            fields: editFields,
            values: item,
            submit: (body) => update(item, body),
          }),
      ],
      ["trash", "Remove", () => remove(`Remove ${name}?`, deleting, () => destroy(item), "Remove")],
    ];
    return row({ ...parts, title: name, end: [end, menuButton(name, choices)] });
  };
  return section(
    title,
    button("Add", add, { kind: "small.soft", symbol: "add", "aria-label": `Add ${noun}` }),
    list(items.map(itemRow), none),
  );
}
