"""Accounts, and the roles that they hold in courses."""

from uuid import UUID

import pytest

from adsum.gateway.accounts.codes import handoff_url
from adsum.gateway.accounts.external import Identity, account_for
from adsum.gateway.accounts.staff import set_role
from adsum.gateway.accounts.tables import CourseRole
from tests.support import accounts

NEW_COURSE = {"code": "C", "name": "N", "timezone": "UTC"}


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
    assistant.refusal(403, "POST", "/courses", NEW_COURSE)


def test_a_teacher_who_makes_a_course_teaches_it_and_sees_no_other(api, course):
    teacher = accounts.person(api, "teacher")
    made = teacher.call("POST", "/courses", NEW_COURSE)
    assert teacher.items("/courses") == [made]
    (staff,) = teacher.items(f"/courses/{made['id']}/staff")
    assert (staff["account_id"], staff["role"]) == (teacher.me["id"], "teacher")


def test_a_change_of_role_bites_at_once(api, course):
    teacher, assistant = accounts.teacher(course), accounts.assistant(course)
    place = f"{course.path}/staff/{assistant.me['id']}"
    assistant.refusal(403, "PATCH", course.path, {"name": "N"})
    assert teacher.call("PUT", place, {"role": "teacher"})["role"] == "teacher"
    assistant.call("PATCH", course.path, {"name": "N"})
    teacher.call("DELETE", place)
    assistant.refusal(404, "GET", course.path)


def test_a_course_that_a_student_has_left_has_no_hold_on_their_face(api, course):
    teacher, student = accounts.teacher(course), f"/students/{course.ids[0]}"
    template = course.enrol(0)
    assert teacher.items(f"{student}/photos") == [template]
    teacher.call("DELETE", f"{course.path}{student}")
    assert teacher.items(f"{student}/photos") == []
    teacher.refusal(404, "DELETE", f"{student}/photos/{template['id']}")
    assert "has left" in teacher.refusal(403, "PUT", f"{student}/consent", {"granted": False})
    teacher.refusal(403, "POST", f"{student}/photos", file=b"any")
    assert api.items(f"{student}/photos") == [template]


def test_only_an_admin_leaves_a_course_without_a_teacher(api, course):
    teacher = accounts.teacher(course)
    place = f"{course.path}/staff/{teacher.me['id']}"
    assert "only teacher" in teacher.refusal(409, "DELETE", place)
    teacher.refusal(409, "PUT", place, {"role": "assistant"})
    api.call("DELETE", place)


def test_adding_someone_to_a_course_gives_no_hold_on_their_account(api, course):
    admin, teacher = accounts.admin(api), accounts.teacher(course)
    body = {"email": admin.me["email"], "name": "Renamed", "role": "assistant"}
    teacher.call("POST", f"{course.path}/staff", body)
    teacher.refusal(409, "POST", f"{course.path}/staff", body)
    me = admin.call("GET", "/me")
    assert (me["name"], me["role"]) == (admin.me["name"], "admin")
    teacher.refusal(403, "POST", f"/accounts/{me['id']}/sign-in-link")


def test_an_admin_cannot_lock_themselves_out(api):
    admin = accounts.admin(api)
    own = f"/accounts/{admin.me['id']}"
    for request in (
        ("DELETE", own),
        ("PATCH", own, {"disabled": True}),
        ("PATCH", own, {"role": "member"}),
    ):
        assert "your own" in admin.refusal(409, *request)


def test_an_address_has_one_account_however_it_is_capitalised(api, login):
    body = {"email": login["email"].upper(), "name": "N"}
    assert "already" in api.refusal(409, "POST", "/accounts", body)


@pytest.mark.parametrize("change", ["disable", "readdress", "delete"])
def test_an_admin_can_shut_someone_out_wholly(api, gateway, stranger, login, change):
    tokens = stranger.call("POST", "/auth/password", login)
    teacher = accounts.with_tokens(gateway.url, tokens)
    key, link = accounts.key(teacher, ["read"]), accounts.sign_in_url(api, teacher.me["id"])
    email = accounts.address() if change == "readdress" else login["email"]
    body = {"disable": {"disabled": True}, "readdress": {"email": email}}.get(change)
    api.call("PATCH" if body else "DELETE", f"/accounts/{teacher.me['id']}", body)
    teacher.refusal(401, "GET", "/me")
    key.refusal(401, "GET", "/courses")
    stranger.refusal(401, "POST", "/auth/refresh", {"refresh_token": tokens["refresh_token"]})
    stranger.refusal(401, "POST", "/auth/password", login | {"email": email})
    stranger.refusal(401, "POST", "/auth/code", {"code": accounts.code_in(link)})


def test_an_lms_user_gets_in_without_a_cookie_and_is_the_same_account_next_time(course, gateway):
    def launch(subject):
        with gateway.runtime.work() as work:
            account = account_for(work, Identity(f"https://{course.id}.example.edu", subject, "T"))
            set_role(work, UUID(course.id), account.id, CourseRole.TEACHER)
            url = handoff_url(work, account, f"/courses/{course.id}")
        return accounts.follow(gateway.url, url).me

    first = launch("1")
    assert [each["role"] for each in first["courses"]] == ["teacher"]
    assert launch("1")["id"] == first["id"] != launch("2")["id"]
