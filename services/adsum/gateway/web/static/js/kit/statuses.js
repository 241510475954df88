// How a student's status is shown: always a word and a shape, as well as a colour.

import { h } from "./dom.js";
import { badge } from "./widgets.js";

export const STATUSES = {
  present: { label: "Present", tone: "good", symbol: "check" },
  late: { label: "Late", tone: "warn", symbol: "clock" },
  excused: { label: "Excused", tone: "info", symbol: "shield" },
  absent: { label: "Absent", tone: "bad", symbol: "cross" },
  unconfirmed: { label: "Not seen", tone: "plain", symbol: "dash" },
};

export const SOURCES = {
  manual: "By hand",
  confirmed: "Confirmed",
  photo: "In a photo",
  leave: "On leave",
  closing: "Not seen in class",
};

export const attended = (record) => ["present", "late"].includes(record.status);

export function statusBadge(status) {
  const { label, tone, symbol } = STATUSES[status];
  return badge(label, tone, symbol);
}

/** For a table's cell, where the word is left to a legend and to screen readers. */
export function statusMark(status) {
  const { label, tone, symbol } = STATUSES[status];
  return badge(h("span.unseen", label), tone, symbol);
}

export function sessionBadge(session) {
  if (session.state === "closed") return badge("Closed", "good", "check");
  if (session.state === "cancelled") return badge("Cancelled", "plain", "cross");
  return badge("Open", "info");
}
