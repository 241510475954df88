import { all, del, post } from "../kit/api.js";
import { collection } from "../kit/collections.js";
import { showSecret } from "../kit/dialogs.js";
import { date, joined } from "../kit/format.js";
import { tile } from "../kit/widgets.js";
import { isAdmin } from "./me.js";

const PERMISSIONS = [
  ["read", "Read registers"],
  ["attend", "Take attendance"],
  ["manage", "Set up courses"],
];

export const courseChoice = (courses, name = "course_id") => ({
  name,
  label: "Course",
  type: "select",
  optional: true,
  options: [
    [null, "Every course"],
    ...courses.map(({ id, code, name: title }) => [id, joined(code, title)]),
  ],
});

export async function keysPage() {
  const [keys, courses] = await Promise.all([all("/keys"), all("/courses")]);
  const codeOf = (id) => courses.find((course) => course.id === id)?.code;
  const create = ({ course_id, last_day, ...body }) =>
    post("/keys", {
      ...body,
      course_ids: course_id && [course_id],
      expires_at: last_day && new Date(`${last_day}T23:59:59`),
    });
  return {
    title: "API keys",
    back: "/account",
    content: collection({
      title: isAdmin() ? "Everyone's keys" : "Your keys",
      noun: "key",
      items: keys,
      none: "A key lets a script or another system use Adsum, within the limits that you give it.",
      describe: (key) => ({
        start: tile("key"),
        title: key.name,
        detail: joined(
          `…${key.hint}`,
          key.permissions.join(", "),
          key.course_ids?.map(codeOf).join(", "),
          key.used_at ? `used ${date(key.used_at)}` : "never used",
          key.expires_at && `until ${date(key.expires_at)}`,
        ),
      }),
      fields: [
        { name: "name", label: "Name" },
        {
          name: "permissions",
          label: "Permissions",
          type: "checkboxes",
          value: ["read"],
          options: isAdmin() ? [...PERMISSIONS, ["admin", "Everything"]] : PERMISSIONS,
        },
        courseChoice(courses),
        { name: "last_day", label: "Last day", type: "date", optional: true },
      ],
      create,
      onCreated: ({ key }) => showSecret("Your new key", "Key", key),
      destroy: ({ id }) => del(`/keys/${id}`),
      deleting: "It stops working at once.",
    }),
  };
}
