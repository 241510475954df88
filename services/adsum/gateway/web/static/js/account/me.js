// Who is signed in, and what they may do. The server decides; this only chooses what to offer.

import { get } from "../kit/api.js";
import { isFramed } from "../kit/credentials.js";
import { recall, remember } from "../kit/storage.js";

export let me = null;

/** Fetches something of the user's own. With no connection, gives what was last fetched. */
export async function orLastKnown(name, fetch) {
  if (isFramed) return fetch();
  try {
    const value = await fetch();
    remember("known", { ...recall("known"), [name]: value });
    return value;
  } catch (error) {
    return (error.isPassing && recall("known")?.[name]) || Promise.reject(error);
  }
}

export async function loadMe() {
  me = await orLastKnown("me", () => get("/me"));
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
