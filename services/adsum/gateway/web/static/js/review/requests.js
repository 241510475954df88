// All that waits for a teacher, across their courses.

import { manages, taughtCourses } from "../account/me.js";
import { portraitQuestions } from "../courses/selfies.js";
import { all } from "../kit/api.js";
import { count, joined, when } from "../kit/format.js";
import { badge, empty, list, row, section, tile } from "../kit/widgets.js";

export async function requestsPage() {
  const courses = taughtCourses().filter((course) => manages(course.id));
  const parts = await Promise.all([
    claimsBySession(),
    ...courses.map((course) => portraitQuestions(course, course.code)),
  ]);
  const content = parts.flat().filter(Boolean);
  return {
    title: "Requests",
    content: content.length
      ? content
      : empty("inbox", "Nothing is waiting", "Students' disputes, claims and selfies appear here."),
  };
}

async function claimsBySession() {
  const claims = await all("/claims", { state: "open" });
  if (!claims.length) return null;
  const rows = [...new Set(claims.map((claim) => claim.session_id))].map((id) => {
    const own = claims.filter((claim) => claim.session_id === id);
    const [{ course_code, starts_at }] = own;
    const names =
      own.length > 2 ? count(own.length, "student") : own.map((claim) => claim.name).join(", ");
    return row({
      start: tile("inbox"),
      title: joined(course_code, when(starts_at)),
      detail: names,
      end: badge(own.length, "info"),
      href: `#/sessions/${id}`,
    });
  });
  return section("Disputes and claims", null, list(rows));
}
