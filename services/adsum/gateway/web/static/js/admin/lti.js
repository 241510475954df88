import { all, del, get, patch, post } from "../kit/api.js";
import { collection } from "../kit/collections.js";
import { confirm, copyable } from "../kit/dialogs.js";
import { h } from "../kit/dom.js";
import { zoneField } from "../kit/forms.js";
import { refresh } from "../kit/router.js";
import { toast } from "../kit/toasts.js";
import { badge, button, card, facts, section, tile } from "../kit/widgets.js";

const FIXED = ["issuer", "client_id"];

const platformFields = () => [
  { name: "name", label: "Name" },
  { name: "issuer", label: "Issuer" },
  { name: "client_id", label: "Client id" },
  {
    name: "deployment_ids",
    label: "Deployment ids",
    type: "lines",
    optional: true,
    hint: "One a line. A launch from any other is refused.",
  },
  { name: "authorization_url", label: "Authorization URL", type: "url" },
  { name: "token_url", label: "Token URL", type: "url" },
  { name: "jwks_url", label: "Key set URL", type: "url" },
  {
    name: "token_audience",
    label: "Token audience",
    optional: true,
    hint: "Brightspace gives one.",
  },
  {
    name: "origins",
    label: "Sites",
    type: "lines",
    optional: true,
    hint: "Where people open the LMS, one a line, if that is not the issuer.",
  },
  zoneField(),
  {
    name: "trust_student_ids",
    label: "Are its student ids the institution's?",
    type: "select",
    options: [
      [null, "Choose"],
      [true, "Yes, and students cannot edit them"],
      [false, "No, or I am not sure"],
    ],
    hint: "With yes, whoever has a student's id in the LMS is that student here.",
  },
];

export async function ltiPage() {
  const [tool, platforms] = await Promise.all([get("/lti/tool"), all("/lti/platforms")]);
  const address = ({ id }) => `/lti/platforms/${id}`;
  const fields = platformFields();
  return {
    title: "Learning platforms",
    back: "/admin",
    content: [
      collection({
        title: "Registered",
        noun: "platform",
        items: platforms,
        none: "Register Adsum in the LMS with the addresses below. Then add what the LMS gives you here.",
        describe: ({ name, issuer, enabled }) => ({
          start: tile("course"),
          title: name,
          detail: issuer,
          end: !enabled && badge("Off"),
        }),
        fields,
        editFields: fields.filter(({ name }) => !FIXED.includes(name)),
        create: (body) => post("/lti/platforms", body),
        update: (platform, body) => patch(address(platform), body),
        more: (platform) => [
          [
            platform.enabled ? "dash" : "check",
            platform.enabled ? "Turn off" : "Turn on",
            () => patch(address(platform), { enabled: !platform.enabled }).then(refresh),
          ],
        ],
        destroy: (platform) => del(address(platform)),
        deleting: "Its launches stop working. Its courses stay.",
      }),
      section(
        "For the LMS",
        null,
        card(
          facts({
            "Login URL": copyable(tool.login_url),
            "Launch and redirect URL": copyable(tool.launch_url),
            "Key set URL": copyable(tool.jwks_url),
            "Canvas configuration URL": copyable(tool.canvas_config_url),
            Scopes: tool.scopes.map((scope) => h("code.detail", scope)),
          }),
        ),
      ),
      button("Rotate the signing key", rotate, { symbol: "key" }),
    ],
  };
}

async function rotate() {
  if (
    !(await confirm(
      "Rotate the signing key?",
      "An LMS that reads the key set URL needs no change.",
      "Rotate",
      "primary",
    ))
  )
    return;
  await post("/lti/keys");
  toast("The key has been rotated.");
}
