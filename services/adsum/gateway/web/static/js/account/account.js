import { del, patch, put } from "../kit/api.js";
import { signOut } from "../kit/credentials.js";
import { confirm, edit } from "../kit/dialogs.js";
import { joined } from "../kit/format.js";
import { toast } from "../kit/toasts.js";
import { button, initials, list, row, tile } from "../kit/widgets.js";
import * as outbox from "../today/outbox.js";
import { isAdmin, isStaff, isStudent, loadMe, me } from "./me.js";

export async function accountPage() {
  await loadMe();
  const who = { start: initials(me.name), title: me.name, detail: joined(me.email, me.student_id) };
  const links = [
    isAdmin() &&
      row({
        start: tile("edit"),
        title: me.email ? "Change name or email" : "Set your email",
        action: editDetails,
      }),
    me.email &&
      row({
        start: tile("key"),
        title: me.has_password ? "Change password" : "Set a password",
        action: setPassword,
      }),
    isStaff() &&
      row({
        start: tile("link"),
        title: "API keys",
        detail: "For scripts and other systems",
        href: "#/keys",
      }),
    isStudent() && row({ start: tile("shield"), title: "My face and my data", href: "#/me/face" }),
  ];
  return {
    title: "Account",
    content: [
      list([row(who)]),
      list(links.filter(Boolean)),
      button("Sign out", leave),
      button("Sign out on every device", leaveEverywhere, { kind: "quiet" }),
    ],
  };
}

const editDetails = () =>
  edit("Your details", {
    fields: [
      { name: "name", label: "Name" },
      { name: "email", label: "Email", type: "email" },
    ],
    values: me,
    submit: (body) => patch(`/accounts/${me.id}`, body),
  });

async function setPassword() {
  const password = (name, label, autocomplete) => ({
    name,
    label,
    type: "password",
    attributes: { autocomplete },
  });
  const fields = [
    me.has_password && {
      ...password("current_password", "Current password", "current-password"),
      optional: true,
      hint: "Not needed just after signing in with an emailed link.",
    },
    { ...password("password", "New password", "new-password"), hint: "At least 12 characters." },
  ];
  if (await edit("Password", { fields, submit: (body) => put("/me/password", body) }))
    toast("Password saved.");
}

/** Photos of a class are not left on a device that may be shared. */
async function mayLeave() {
  if (!outbox.waiting().length) return true;
  const text = "Some photos have not been sent yet. Signing out deletes them from this device.";
  return confirm("Photos are waiting", text, "Delete them and sign out");
}

async function leave() {
  const unsent = outbox.waiting();
  if (!(await mayLeave())) return;
  await signOut();
  await Promise.all(unsent.map(outbox.discard));
}

async function leaveEverywhere() {
  if (
    !(await confirm(
      "Sign out everywhere?",
      "Every phone and browser will have to sign in again.",
      "Sign out",
    ))
  )
    return;
  await del("/me/sign-ins");
  await signOut();
}
