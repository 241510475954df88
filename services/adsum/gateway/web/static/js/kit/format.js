// Dates, numbers and words, in the reader's locale.

const formatter = (options) => new Intl.DateTimeFormat(undefined, options);
const DAY = formatter({ weekday: "short", day: "numeric", month: "short", timeZone: "UTC" });
const LONG_DAY = formatter({ weekday: "long", day: "numeric", month: "long", timeZone: "UTC" });
const SHORT_DAY = formatter({ day: "numeric", month: "short", timeZone: "UTC" });
const DATE = formatter({ dateStyle: "medium", timeZone: "UTC" });
const TIME = formatter({ timeStyle: "short", timeZone: "UTC" });
const MOMENT = formatter({ dateStyle: "medium", timeStyle: "short" });

// A class is shown on its course's clock, wherever the reader is, so its offset is dropped.
const midnight = (iso) => new Date(iso.slice(0, 10));
export const day = (iso) => DAY.format(midnight(iso));
export const longDay = (iso) => LONG_DAY.format(midnight(iso));
export const shortDay = (iso) => SHORT_DAY.format(midnight(iso));
export const date = (iso) => DATE.format(midnight(iso));
export const days = (range) =>
  DATE.formatRange(midnight(range.first_day), midnight(range.last_day));
export const clock = (hoursAndMinutes) => TIME.format(new Date(`1970-01-01T${hoursAndMinutes}Z`));
export const time = (iso) => clock(iso.slice(11, 16));
export const when = (iso) => `${day(iso)}, ${time(iso)}`;

/** An event, on the reader's own clock. */
export const moment = (iso) => MOMENT.format(new Date(iso));

/** The time in a zone as `2027-01-04T09:00`, which is nearly how Sweden writes it. */
export const nowIn = (timeZone) =>
  new Date().toLocaleString("sv", { timeZone }).replace(" ", "T").slice(0, 16);

export const todayIn = (timeZone) => nowIn(timeZone).slice(0, 10);

export const addDays = (iso, count) =>
  new Date(midnight(iso).getTime() + count * 86_400_000).toISOString().slice(0, 10);

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString()} ${number === 1 ? one : many}`;

export const percent = (rate) => (rate == null ? "–" : `${rate.toLocaleString()}%`);

/** `seen_in_photo` becomes "Seen in photo". */
export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export const byName = (a, b) => COLLATOR.compare(a.name, b.name);
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Whether every word of the search is in the text, whatever its case and accents. */
export function matches(search, text) {
  const within = folded(text);
  return folded(search)
    .split(/\s+/)
    .every((word) => within.includes(word));
}
