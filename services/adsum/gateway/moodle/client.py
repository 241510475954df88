"""Moodle's REST web services, as far as they are used here."""

import html
from datetime import datetime
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from adsum.errors import AdsumError
from adsum.gateway.webhooks.outbound import OutboundError, call
from adsum.gateway.webhooks.settings import WebhookSettings

FUNCTIONS = (
    "core_webservice_get_site_info",
    "core_course_get_course_module",
    "core_enrol_get_enrolled_users",
    "mod_attendance_get_sessions",
    "mod_attendance_get_session",
    "mod_attendance_add_session",
    "mod_attendance_remove_session",
    "mod_attendance_update_user_status",
)
_PASSING = ("sitemaintenance", "dbconnectionfailed")


class MoodleError(AdsumError):
    """Moodle answered, and trying again will not help. An `OutboundError` may pass."""


class Named(BaseModel):
    id: int = 0
    name: str = ""


class Site(BaseModel):
    userid: int
    functions: list[Named]


class Module(BaseModel):
    course: int
    modname: str
    instance: int
    groupmode: int = 0


class User(BaseModel):
    id: int
    idnumber: str = ""
    username: str = ""
    email: str = ""
    groups: list[Named] = []


class StatusOption(BaseModel):
    id: int
    acronym: str


class Logged(BaseModel):
    studentid: int
    statusid: int


class Session(BaseModel):
    id: int
    sessdate: int
    groupid: int
    statuses: list[StatusOption]
    attendance_log: list[Logged]
    # Those who can be marked, which leaves the teachers out.
    users: list[Named]


class _Module(BaseModel):
    cm: Module


class _Added(BaseModel):
    sessionid: int


class Moodle:
    def __init__(self, settings: WebhookSettings, site: str, token: str) -> None:
        self._settings, self._site, self._token = settings, site, token

    def site(self) -> Site:
        return self._call(Site, "core_webservice_get_site_info")

    def module(self, module_id: int) -> Module:
        return self._call(_Module, "core_course_get_course_module", cmid=module_id).cm

    def users(self, module: Module) -> list[User]:
        only = {"options[0][name]": "userfields", "options[0][value]": ",".join(User.model_fields)}
        return self._call(
            list[User], "core_enrol_get_enrolled_users", courseid=module.course, **only
        )

    def sessions(self, module: Module) -> list[Session]:
        function = "mod_attendance_get_sessions"
        return self._call(list[Session], function, attendanceid=module.instance)

    def session(self, session_id: int) -> Session:
        return self._call(Session, "mod_attendance_get_session", sessionid=session_id)

    def add_session(
        self, module: Module, starts_at: datetime, minutes: int, title: str, group_id: int
    ) -> int:
        return self._call(
            _Added,
            "mod_attendance_add_session",
            attendanceid=module.instance,
            sessiontime=int(starts_at.timestamp()),
            duration=60 * minutes,
            # Moodle shows it as HTML.
            description=html.escape(title),
            groupid=group_id,
            addcalendarevent=0,
        ).sessionid

    def remove_session(self, session_id: int) -> None:
        self._call(object, "mod_attendance_remove_session", sessionid=session_id)

    def mark(self, session: Session, user_id: int, status_id: int, taken_by: int) -> None:
        self._call(
            object,
            "mod_attendance_update_user_status",
            sessionid=session.id,
            studentid=user_id,
            takenbyid=taken_by,
            statusid=status_id,
            statusset=",".join(str(status.id) for status in session.statuses),
        )

    def _call[Answer](self, answer: type[Answer], function: str, /, **arguments: Any) -> Answer:
        # In the body, the token stays out of Moodle's access log.
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        url = f"{self._site}/webservice/rest/server.php"
        reply = call(self._settings, "POST", url, data=form | arguments)
        if reply.status_code >= 500 or reply.status_code == 429:
            raise OutboundError(f"Moodle answered {reply.status_code}.")
        try:
            body = reply.json()
        except ValueError:
            raise MoodleError(
                f"The site answered {reply.status_code}, and not as Moodle's web services do. "
                "Check the address, and that web services and the REST protocol are on."
            ) from None
        # A refusal comes with status 200.
        if isinstance(body, dict) and "exception" in body:
            kind = OutboundError if body.get("errorcode") in _PASSING else MoodleError
            raise kind(f"Moodle refused {function}: {str(body.get('message'))[:300]!r}")
        try:
            return TypeAdapter(answer).validate_python(body)
        except ValidationError:
            raise MoodleError(f"Moodle's answer to {function} was not understood.") from None
