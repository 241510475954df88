import { del, patch, post } from "../kit/api.js";
import { edit, menuButton, remove, showSecret } from "../kit/dialogs.js";
import { joined, sentence } from "../kit/format.js";
import { pagedList } from "../kit/paged.js";
import { go, refresh } from "../kit/router.js";
import { badge, button, initials, row } from "../kit/widgets.js";
import { searchForm } from "./search.js";

const FIELDS = [
  { name: "name", label: "Name" },
  { name: "email", label: "Email", type: "email" },
  {
    name: "role",
    label: "Role",
    type: "select",
    options: [
      ["teacher", "Teacher"],
      ["member", "Member"],
      ["admin", "Admin"],
    ],
    hint: "A teacher may make courses. A member has only what a course gives them.",
  },
];

export async function accountsPage({ query }) {
  const search = query.get("search") || null;
  const invite = () =>
    edit("New account", {
      intro: "They are emailed a link to sign in. Students need no account made.",
      fields: FIELDS,
      label: "Create account",
      submit: (body) => post("/accounts", body),
    });
  return {
    title: "Accounts",
    back: "/admin",
    actions: button("New account", invite, { kind: "primary.small", symbol: "add" }),
    content: [
      searchForm("Name or email", "/admin/accounts", search),
      await pagedList("/accounts", { search }, accountRow, "Nobody matches."),
    ],
  };
}

function accountRow(account) {
  const { name, disabled } = account;
  const address = `/accounts/${account.id}`;
  const link = async () =>
    showSecret(
      `Link for ${name}`,
      "Sign-in link",
      (await post(`${address}/sign-in-link`)).url,
      "Whoever opens it is signed in as this person. It works once, for a day.",
    );
  return row({
    start: initials(name),
    title: name,
    detail: joined(sentence(account.role), account.email),
    end: [
      disabled && badge("Disabled", "bad"),
      menuButton(name, [
        [
          "edit",
          "Change",
          () =>
            edit("Change account", {
              fields: FIELDS,
              values: account,
              submit: (body) => patch(address, body),
            }),
        ],
        !disabled && ["link", "Make a sign-in link", link],
        ["list", "See their activity", () => go(`/admin/audit?account_id=${account.id}`)],
        [
          disabled ? "check" : "cross",
          disabled ? "Enable" : "Disable",
          () => patch(address, { disabled: !disabled }).then(refresh),
        ],
        [
          "trash",
          "Delete",
          () =>
            remove(`Delete ${name}?`, "Their roles and keys go too. Their courses stay.", () =>
              del(address),
            ),
        ],
      ]),
    ],
  });
}
