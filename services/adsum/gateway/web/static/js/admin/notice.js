import { get, post } from "../kit/api.js";
import { edit } from "../kit/dialogs.js";
import { button, card, section } from "../kit/widgets.js";
import { noticeText } from "../student/face.js";

const FIELDS = [
  {
    name: "text",
    label: "Text",
    type: "textarea",
    rows: 12,
    hint: "Plain text, with an empty line between paragraphs.",
  },
  {
    name: "needs_new_consent",
    label: "Ask every student to agree again",
    type: "checkbox",
    hint: "Nobody's face is matched until they have.",
  },
];

export async function noticePage() {
  const notice = await get("/notice");
  const revise = () =>
    edit("New version", {
      fields: FIELDS,
      values: { text: notice.text },
      label: "Publish",
      submit: (body) => post("/notices", { ...body, replaces: notice.version }),
    });
  return {
    title: "Notice",
    back: "/admin",
    content: section(
      `Version ${notice.version}`,
      button("New version", revise, { kind: "small.soft", symbol: "edit" }),
      card(noticeText(notice)),
    ),
  };
}
