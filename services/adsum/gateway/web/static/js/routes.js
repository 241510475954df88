import { isStaff, isStudent } from "./account/me.js";
import { signInPage } from "./account/sign-in.js";
import { Problem } from "./kit/http.js";
import { empty } from "./kit/widgets.js";
import { reviewPage } from "./review/review.js";
import { todayPage } from "./today/today.js";

/** A page that is loaded when it is first opened. Only taking attendance comes with the app. */
const later = (file, name) => async (route) => {
  const module = await import(file).catch(() => {
    throw new Problem("This part of Adsum could not be loaded.", 0, { needsReload: true });
  });
  return module[name](route);
};

function homePage(route) {
  if (isStaff()) return todayPage(route);
  if (isStudent()) return ROUTES["/me"](route);
  return {
    title: "Adsum",
    content: empty("course", "You are not on a course yet", "Ask a teacher to add you to theirs."),
  };
}

export const ROUTES = {
  "/": homePage,
  "/sign-in": signInPage,
  "/account": later("./account/account.js", "accountPage"),
  "/keys": later("./account/keys.js", "keysPage"),
  "/requests": later("./review/requests.js", "requestsPage"),
  "/sessions/:id": reviewPage,
  "/courses": later("./courses/courses.js", "coursesPage"),
  "/courses/:id": later("./courses/sessions.js", "sessionsPage"),
  "/courses/:id/students": later("./courses/students.js", "studentsPage"),
  "/courses/:id/students/:studentId": later("./courses/student.js", "studentPage"),
  "/courses/:id/report": later("./courses/report.js", "reportPage"),
  "/courses/:id/set-up": later("./courses/set-up.js", "setUpPage"),
  "/me": later("./student/record.js", "myCoursesPage"),
  "/me/face": later("./student/face.js", "myFacePage"),
  "/me/courses/:id": later("./student/record.js", "myCoursePage"),
  "/me/sessions/:id": later("./student/claim.js", "mySessionPage"),
  "/admin": later("./admin/admin.js", "adminPage"),
  "/admin/accounts": later("./admin/accounts.js", "accountsPage"),
  "/admin/students": later("./admin/students.js", "allStudentsPage"),
  "/admin/students/:studentId": later("./admin/students.js", "adminStudentPage"),
  "/admin/notice": later("./admin/notice.js", "noticePage"),
  "/admin/audit": later("./admin/audit.js", "auditPage"),
  "/admin/lti": later("./admin/lti.js", "ltiPage"),
  "/admin/webhooks": later("./admin/webhooks.js", "webhooksPage"),
  "/admin/webhooks/:id": later("./admin/webhooks.js", "webhookPage"),
};
