import { STUDENT_FIELDS } from "../courses/students.js";
import { del, download, get, patch, post } from "../kit/api.js";
import { ask, confirm } from "../kit/dialogs.js";
import { joined } from "../kit/format.js";
import { pagedList } from "../kit/paged.js";
import { path, redirect, refresh } from "../kit/router.js";
import { toast } from "../kit/toasts.js";
import { button, initials, list, row, tile } from "../kit/widgets.js";
import { searchForm } from "./search.js";

export async function allStudentsPage({ query }) {
  const search = query.get("search") || null;
  const studentRow = ({ name, student_id, email }) =>
    row({
      start: initials(name),
      title: name,
      detail: joined(student_id, email),
      href: path`#/admin/students/${student_id}`,
    });
  return {
    title: "Students",
    back: "/admin",
    content: [
      searchForm("Name, id or email", "/admin/students", search),
      await pagedList("/students", { search }, studentRow, "Nobody matches."),
    ],
  };
}

export async function adminStudentPage({ studentId }) {
  const address = path`/students/${studentId}`;
  const student = await get(address);

  async function change() {
    const changed = await ask("Change details", {
      fields: STUDENT_FIELDS,
      values: student,
      submit: (body) => patch(address, body),
    });
    if (changed) await redirect(path`/admin/students/${changed.student_id}`);
  }

  async function merge() {
    const duplicate = await ask("Merge a duplicate", {
      intro: `For two records of one person. This record, ${studentId}, is the one that stays.`,
      fields: [{ name: "id", label: "The duplicate's student id" }],
      label: "Continue",
      submit: ({ id }) => get(path`/students/${id}`),
    });
    if (!duplicate) return;
    const text = `All that belongs to ${duplicate.name} (${duplicate.student_id}) moves to ${student.name} (${studentId}). This cannot be undone.`;
    if (!(await confirm("Are these one person?", text, "Merge"))) return;
    await post(`${address}/merge`, { duplicate_id: duplicate.student_id });
    await refresh();
    toast("Merged.");
  }

  async function erase() {
    if (
      !(await confirm(
        `Erase ${student.name}?`,
        "Their face data and their attendance in every course are erased for good.",
        "Erase",
      ))
    )
      return;
    await del(address);
    await redirect("/admin/students");
  }

  return {
    title: student.name,
    subtitle: joined(studentId, student.email),
    back: "/admin/students",
    content: [
      list([
        row({ start: tile("edit"), title: "Change details", action: change }),
        row({ start: tile("people"), title: "Merge a duplicate", action: merge }),
        row({
          start: tile("download"),
          title: "Download their data",
          action: () => download(`${address}/export`),
        }),
        row({
          start: tile("list"),
          title: "See the audit log",
          href: path`#/admin/audit?student_id=${studentId}`,
        }),
      ]),
      button("Erase this student", erase, { kind: "danger", symbol: "trash" }),
    ],
  };
}
