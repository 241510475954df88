import { all, del, post, put } from "../kit/api.js";
import { collection } from "../kit/collections.js";
import { clock, days, joined, sentence, todayIn } from "../kit/format.js";
import { DAY_RANGE } from "../kit/forms.js";
import { sectionField, sectionName } from "./frame.js";
import { MINUTES, TITLE } from "./sessions.js";

const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const brief = (weekday) => sentence(weekday.slice(0, 3));
const every = (weeks) => (weeks === 1 ? "Every week" : `Every ${weeks} weeks`);

export async function timetables(course) {
  return collection({
    title: "Timetable",
    noun: "weekly class",
    items: await all(`${course.path}/timetables`),
    none: "Add the days and times at which the class meets.",
    describe: (each) => ({
      title: `${each.weekdays.map(brief).join(", ")} at ${clock(each.start_time)}`,
      detail: joined(
        each.title,
        sectionName(course, each.section_id),
        days(each),
        each.every_weeks > 1 && every(each.every_weeks),
      ),
    }),
    fields: [
      {
        name: "weekdays",
        label: "Days",
        type: "checkboxes",
        options: WEEKDAYS.map((weekday) => [weekday, brief(weekday)]),
      },
      { name: "start_time", label: "Starts", type: "time", value: "09:00", half: true },
      MINUTES,
      { ...DAY_RANGE[0], value: todayIn(course.timezone) },
      DAY_RANGE[1],
      {
        name: "every_weeks",
        label: "Repeats",
        type: "select",
        half: true,
        options: [1, 2, 3, 4, 5, 6, 7, 8].map((weeks) => [weeks, every(weeks)]),
      },
      { ...TITLE, half: true },
      sectionField(course.sections),
    ],
    create: (body) => post(`${course.path}/timetables`, body),
    update: ({ id }, body) => put(`/timetables/${id}`, body),
    destroy: ({ id }) => del(`/timetables/${id}`),
    deleting: "Its sessions go too, except those that have been used or changed.",
  });
}

/** One course's or, with a null id, the institution's. */
export async function holidays(courseId) {
  const items = await all("/holidays", { course_id: courseId });
  return collection({
    title: "Holidays",
    noun: "holiday",
    items: items.filter((holiday) => holiday.course_id === courseId),
    none: courseId
      ? "None besides the institution's."
      : "No class is timetabled on a holiday, in any course.",
    describe: (holiday) => ({ title: holiday.name, detail: days(holiday) }),
    fields: [{ name: "name", label: "Name" }, ...DAY_RANGE],
    create: (body) => post("/holidays", { ...body, course_id: courseId }),
    update: ({ id }, body) => put(`/holidays/${id}`, { ...body, course_id: courseId }),
    destroy: ({ id }) => del(`/holidays/${id}`),
    deleting: "The timetabled sessions on its days come back.",
  });
}
