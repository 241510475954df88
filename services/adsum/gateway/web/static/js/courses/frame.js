// What the tabs of a course share.

import { loadMe, manages, me } from "../account/me.js";
import { all, get } from "../kit/api.js";
import { h } from "../kit/dom.js";

/** A course with its `path`, its `sections`, and whether the user manages it. */
export async function loadCourse(id) {
  const path = `/courses/${id}`;
  const isNew = !me.courses.some((course) => course.id === id);
  const [course, sections] = await Promise.all([
    get(path),
    all(`${path}/sections`),
    isNew && loadMe(),
  ]);
  return { ...course, path, sections, isManaged: manages(id) };
}

/** Makes a page of a function that draws one tab of a course. */
export const courseTab =
  (current, draw) =>
  async ({ id, ...route }) => {
    const course = await loadCourse(id);
    const tabs = [
      ["Sessions", ""],
      ["Students", "/students"],
      ["Report", "/report"],
      course.isManaged && ["Set-up", "/set-up"],
    ];
    const links = tabs
      .filter(Boolean)
      .map(([label, tail]) =>
        h(
          "a",
          { href: `#${course.path}${tail}`, "aria-current": label === current ? "page" : null },
          label,
        ),
      );
    return {
      title: course.code,
      subtitle: course.name,
      back: "/courses",
      content: [h("nav.tabs", { "aria-label": "Course" }, links), await draw(course, route)],
    };
  };

export const sectionField = (sections) =>
  sections.length > 0 && {
    name: "section_id",
    label: "Section",
    type: "select",
    optional: true,
    options: [[null, "Whole course"], ...sections.map(({ id, name }) => [id, name])],
  };

export const sectionName = (course, id) =>
  course.sections.find((section) => section.id === id)?.name;
