// A search also finds the course's students who are not expected, such as another section's.

import { fill, h } from "../kit/dom.js";
import { byName, matches } from "../kit/format.js";
import { toastProblem } from "../kit/toasts.js";
import { inParts, list } from "../kit/widgets.js";

export function visitors(review, search, drawRow) {
  if (!search.trim()) return null;
  const element = h("div.stack");
  const draw = () => {
    const found = review.roster
      .filter(({ student_id }) => !review.studentById.has(student_id))
      .filter(({ name, student_id }) => matches(search, `${name} ${student_id}`))
      .sort(byName);
    if (!found.length) return;
    const rows = inParts(found, (part) => list(part.map(drawRow)), 25);
    fill(element, h("h3", "Others on the course"), rows);
  };
  if (review.roster) draw();
  else review.loadRoster().then(draw, (error) => toastProblem(error.message));
  return element;
}
