"""A stand-in for Moodle's web services, written from mod_attendance's `externallib.php`."""

import json
from itertools import count
from urllib.parse import parse_qsl

from tests.support.receiver import Receiver

TOKEN = "0123456789abcdef0123456789abcdef"
COURSE, MODULE, INSTANCE, TEACHER = 5, 42, 9, 2


class MockMoodle(Receiver):
    def __init__(self, users):
        super().__init__(self._answer)
        self.users, self.sessions, self.calls = users, {}, []
        self.statuses = dict(enumerate("PLEA", 11))
        self.groupmode, self.down, self._ids = 0, False, count(100)
        self.functions = [name for name in dir(self) if name.startswith(("core_", "mod_"))]

    @property
    def activity_url(self):
        return f"{self.url}/lms/mod/attendance/view.php?id={MODULE}"

    def registers(self):
        """Each session's acronyms, by user id."""
        logs = [dict(session["log"]) for session in list(self.sessions.values())]
        return [{user: self.statuses[status] for user, status in log.items()} for log in logs]

    def _answer(self, request):
        if self.down:
            return 503, {}, b"Down for maintenance"
        if request.path != "/lms/webservice/rest/server.php":
            return 404, {}, b"<html>Not found</html>"
        form = dict(parse_qsl(request.body.decode(), keep_blank_values=True))
        assert form.pop("moodlewsrestformat") == "json"
        if form.pop("wstoken") != TOKEN:
            body = {"exception": "moodle_exception", "message": "Invalid token - token not found"}
        else:
            self.calls.append(function := form.pop("wsfunction"))
            body = getattr(self, function)(**form)
        return 200, {"Content-Type": "application/json"}, json.dumps(body).encode()

    def core_webservice_get_site_info(self):
        return {"userid": TEACHER, "functions": [{"name": name} for name in self.functions]}

    def core_course_get_course_module(self, cmid):
        kind = "attendance" if int(cmid) == MODULE else "quiz"
        module = {"course": COURSE, "instance": INSTANCE, "groupmode": self.groupmode}
        return {"cm": module | {"modname": kind}, "warnings": []}

    def core_enrol_get_enrolled_users(self, courseid, **options):
        assert int(courseid) == COURSE
        return [{"id": TEACHER, "email": "teacher@example.edu"}, *self.users]

    def mod_attendance_add_session(
        self, attendanceid, sessiontime, description="", duration=0, groupid=0, addcalendarevent=1
    ):
        assert int(attendanceid) == INSTANCE
        key = next(self._ids)
        times = {"sessdate": int(sessiontime), "duration": int(duration)}
        self.sessions[key] = times | {
            "description": description,
            "groupid": int(groupid),
            "log": {},
        }
        return {"sessionid": key}

    def mod_attendance_get_sessions(self, attendanceid):
        return [self.mod_attendance_get_session(key) for key in self.sessions]

    def mod_attendance_get_session(self, sessionid):
        session = dict(self.sessions[int(sessionid)])
        log = session.pop("log").items()
        return session | {
            "id": int(sessionid),
            "statuses": [{"id": key, "acronym": each} for key, each in self.statuses.items()],
            "attendance_log": [{"studentid": user, "statusid": str(key)} for user, key in log],
            "users": [{"id": user["id"], "firstname": "A", "lastname": "B"} for user in self.users],
        }

    def mod_attendance_remove_session(self, sessionid):
        return bool(self.sessions.pop(int(sessionid)))

    def mod_attendance_update_user_status(
        self, sessionid, studentid, takenbyid, statusid, statusset
    ):
        assert int(takenbyid) == TEACHER
        assert statusid in statusset.split(",")
        self.sessions[int(sessionid)]["log"][int(studentid)] = int(statusid)
