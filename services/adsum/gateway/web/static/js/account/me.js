// Who is signed in, and what they may do. The server decides; this only chooses what to offer.

import { get } from "../kit/api.js";
import { hasSignedIn, isFramed } from "../kit/credentials.js";
import { recall, remember } from "../kit/storage.js";

export let me = null;

const PATIENCE_MS = 4000;

/** Fetches something of the user's own. With a weak signal or none, gives what was last fetched. */
export function orLastKnown(name, fetch) {
  if (isFramed) return fetch();
  const last = recall("known")?.[name];
  return new Promise((resolve, reject) => {
    if (last) setTimeout(resolve, PATIENCE_MS, last);
    const keep = (value) => {
      if (hasSignedIn()) remember("known", { ...recall("known"), [name]: value });
      resolve(value);
    };
    fetch().then(keep, (error) => (error.isPassing && last ? resolve(last) : reject(error)));
  });
}

export async function loadMe() {
  me = await (me ? get("/me") : orLastKnown("me", () => get("/me")));
}

export function forgetMe() {
  me = null;
  if (!isFramed) remember("known", null);
}

export const isAdmin = () => me.role === "admin";
export const isStudent = () => me.student_id != null;
export const taughtCourses = () => me.courses.filter((course) => course.role !== "student");
export const isStaff = () => me.may_create_courses || taughtCourses().length > 0;

export const manages = (courseId) =>
  isAdmin() || me.courses.some((course) => course.id === courseId && course.role === "teacher");
