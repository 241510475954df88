import { accountPage } from "./account/account.js";
import { keysPage } from "./account/keys.js";
import { isStaff, isStudent } from "./account/me.js";
import { signInPage } from "./account/sign-in.js";
import { accountsPage } from "./admin/accounts.js";
import { adminPage } from "./admin/admin.js";
import { auditPage } from "./admin/audit.js";
import { ltiPage } from "./admin/lti.js";
import { noticePage } from "./admin/notice.js";
import { adminStudentPage, allStudentsPage } from "./admin/students.js";
import { webhookPage, webhooksPage } from "./admin/webhooks.js";
import { coursesPage } from "./courses/courses.js";
import { reportPage } from "./courses/report.js";
import { sessionsPage } from "./courses/sessions.js";
import { setUpPage } from "./courses/set-up.js";
import { studentPage } from "./courses/student.js";
import { studentsPage } from "./courses/students.js";
import { empty } from "./kit/widgets.js";
import { requestsPage } from "./review/requests.js";
import { reviewPage } from "./review/review.js";
import { mySessionPage } from "./student/claim.js";
import { myFacePage } from "./student/face.js";
import { myCoursePage, myCoursesPage } from "./student/record.js";
import { todayPage } from "./today/today.js";

function homePage(route) {
  if (isStaff()) return todayPage(route);
  if (isStudent()) return myCoursesPage(route);
  return {
    title: "Adsum",
    content: empty("course", "You are not on a course yet", "Ask a teacher to add you to theirs."),
  };
}

export const ROUTES = {
  "/": homePage,
  "/sign-in": signInPage,
  "/account": accountPage,
  "/keys": keysPage,
  "/requests": requestsPage,
  "/sessions/:id": reviewPage,
  "/courses": coursesPage,
  "/courses/:id": sessionsPage,
  "/courses/:id/students": studentsPage,
  "/courses/:id/students/:studentId": studentPage,
  "/courses/:id/report": reportPage,
  "/courses/:id/set-up": setUpPage,
  "/me": myCoursesPage,
  "/me/face": myFacePage,
  "/me/courses/:id": myCoursePage,
  "/me/sessions/:id": mySessionPage,
  "/admin": adminPage,
  "/admin/accounts": accountsPage,
  "/admin/students": allStudentsPage,
  "/admin/students/:studentId": adminStudentPage,
  "/admin/notice": noticePage,
  "/admin/audit": auditPage,
  "/admin/lti": ltiPage,
  "/admin/webhooks": webhooksPage,
  "/admin/webhooks/:id": webhookPage,
};
