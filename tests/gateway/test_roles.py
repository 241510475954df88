"""Accounts, and the roles that they hold in courses."""

import pytest

from tests.support import accounts
from tests.support.api import Course


@pytest.fixture
def course(api):
    return Course(api, students=2, enrol=False)


def test_me_tells_each_role(course):
    for role in ("teacher", "assistant", "student"):
        me = getattr(accounts, role)(course).me
        assert [(each["id"], each["role"]) for each in me["courses"]] == [(course.id, role)]
        assert me["student_id"] == (course.ids[0] if role == "student" else None)
        assert me["may_create_courses"] == (role == "teacher")


def test_a_teacher_invites_an_assistant_who_takes_attendance_and_no_more(course, gateway):
    email = accounts.address()
    body = {"email": email.upper(), "role": "assistant"}
    accounts.teacher(course).call("POST", f"{course.path}/staff", body)
    (mail,) = accounts.mails_to(gateway, email)
    assistant = accounts.follow(gateway.url, mail.get_content())
    mark = f"{course.session().path}/attendance/{course.ids[0]}"
    assert assistant.call("PUT", mark, {"status": "late"})["status"] == "late"
    assistant.refusal(403, "POST", f"{course.path}/staff", body | {"email": accounts.address()})
    assistant.refusal(403, "POST", "/courses", {"code": "C", "name": "N", "timezone": "UTC"})
