import { callAuth, hasSignedIn, isFramed, signIn } from "../kit/credentials.js";
import { fill, h } from "../kit/dom.js";
import { form } from "../kit/forms.js";
import { json, send } from "../kit/http.js";
import { currentRoute, redirect } from "../kit/router.js";
import { button, card, empty, linkButton, note } from "../kit/widgets.js";
import { forgetMe } from "./me.js";

const EMAIL = {
  name: "email",
  label: "Email",
  type: "email",
  attributes: { autocomplete: "username" },
};
const PASSWORD = {
  name: "password",
  label: "Password",
  type: "password",
  attributes: { autocomplete: "current-password" },
};

const ERRORS = {
  denied: "The sign-in was cancelled.",
  failed: "Your institution's sign-in did not work. Try again.",
  no_account:
    "Adsum has no account for you, or yours is disabled or tied to another sign-in. Ask your teacher or administrator.",
  unverified:
    "Your institution did not confirm your email address to Adsum. Sign in by an emailed link, and tell your administrator.",
};

export async function signInPage({ query }) {
  const wanted = query.get("next") ?? currentRoute().split("?")[0];
  const next = /^\/(?!sign-in)/.test(wanted) ? wanted : "/";
  const methods = await json(await send("GET", "/v1/auth/methods"));
  const holder = h("div.stack");

  async function enter(method, body) {
    await signIn(method, body);
    forgetMe();
    await redirect(next);
  }

  async function redeem() {
    try {
      await enter("code", { code: query.get("code") });
    } catch (error) {
      if (error.status !== 401) throw error;
      byLink(refusal("warn", error.message));
    }
  }

  // An email opened twice, or the back button, repeats a sign-in that had worked.
  const refusal = (kind, text) => [
    hasSignedIn() &&
      note(
        "info",
        "This browser is still signed in from before.",
        button("Carry on", () => redirect(next), { kind: "small.primary" }),
      ),
    note(kind, text),
  ];

  const institution = () =>
    methods.oidc &&
    !isFramed &&
    linkButton(
      `Continue with ${methods.oidc}`,
      `/v1/auth/oidc/start?${new URLSearchParams({ next })}`,
      { kind: "soft" },
    );

  function byPassword(message) {
    const fields = [EMAIL, PASSWORD];
    fill(
      holder,
      message,
      institution(),
      card(form({ fields, label: "Sign in", submit: (body) => enter("password", body) })),
      button("Email me a link instead", () => byLink(), { kind: "quiet" }),
    );
  }

  function byLink(message) {
    async function submit({ email }) {
      await callAuth("link", { email, next });
      const text = methods.mail
        ? `If Adsum knows ${email}, a sign-in link is on its way there.`
        : "This server sends no email yet, so ask your administrator for the link.";
      fill(
        holder,
        h("div", { role: "status" }, empty("mail", "Check your email", text)),
        button("Back", () => byLink(), { kind: "quiet" }),
      );
    }
    fill(
      holder,
      message,
      institution(),
      card(form({ fields: [EMAIL], label: "Send me a link", submit })),
      button("Use a password instead", () => byPassword(), { kind: "quiet" }),
    );
  }

  if (query.has("code") && query.has("go")) await redeem();
  // A mail scanner that opens the link must not use it up, so it waits for a tap.
  else if (query.has("code")) fill(holder, button("Sign in", redeem, { kind: "primary" }));
  else if (isFramed)
    byPassword(note("info", "Reload the course page to open Adsum again, or sign in here."));
  else if (query.has("error"))
    byPassword(refusal("bad", ERRORS[query.get("error")] ?? ERRORS.failed));
  else byPassword();

  return {
    title: "Sign in to Adsum",
    subtitle: "Class attendance from one photo",
    layout: "narrow",
    content: holder,
  };
}
