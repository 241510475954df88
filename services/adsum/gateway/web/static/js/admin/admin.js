import { isAdmin, loadMe } from "../account/me.js";
import { holidays } from "../courses/timetable.js";
import { Problem } from "../kit/http.js";
import { list, row, section, tile } from "../kit/widgets.js";
import { notices } from "../today/today.js";

const GROUPS = {
  People: [
    ["people", "Accounts", "Teachers and administrators", "/admin/accounts"],
    ["person", "Students", "Correct, merge, export or erase", "/admin/students"],
  ],
  Privacy: [
    ["shield", "Notice", "What students agree to, and how long data is kept", "/admin/notice"],
    ["list", "Audit log", "Who did what, and when", "/admin/audit"],
  ],
  Connections: [
    ["course", "Learning platforms", "Canvas, Moodle and others, by LTI 1.3", "/admin/lti"],
    ["link", "Webhooks", "Send changes to other systems", "/admin/webhooks"],
    ["key", "API keys", "For scripts and other systems", "/keys"],
  ],
};

export async function adminPage() {
  await loadMe();
  if (!isAdmin()) throw new Problem("This page is for administrators.", 403);
  const groups = Object.entries(GROUPS).map(([heading, links]) =>
    section(
      heading,
      null,
      list(
        links.map(([symbol, title, detail, route]) =>
          row({ start: tile(symbol), title, detail, href: `#${route}` }),
        ),
      ),
    ),
  );
  return { title: "Admin", content: [notices(), groups, await holidays(null)] };
}
