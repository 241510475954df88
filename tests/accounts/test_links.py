"""Signing in by emailed link, and which student a mailbox stands for."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import UUID

import pytest
from sqlalchemy import select

from adsum.gateway.accounts.tables import Account, SignInCode
from adsum.gateway.accounts.tasks import sweep_accounts
from adsum.gateway.kit.database import now
from tests.support import accounts
from tests.support.api import Course


def mailbox(course, number=0):
    return f"{course.ids[number]}@example.edu"


def ask(gateway, stranger, email, **more):
    stranger.call("POST", "/auth/link", {"email": email} | more)
    text = accounts.mails_to(gateway, email, about="Sign in")[-1].get_content()
    return next(word for word in text.split() if word.startswith("http"))


def list_as(teacher, course, student_id, email):
    roster = f"student_id,name,email\n{student_id},Student {student_id},{email}"
    return teacher.call("POST", f"{course.path}/roster", file=roster.encode())


def test_a_student_on_a_roster_signs_in_with_no_set_up(api, course, gateway):
    api.call("PATCH", f"/students/{course.ids[0]}", {"email": mailbox(course).upper()})
    me = accounts.by_link(gateway, mailbox(course)).me
    assert (me["student_id"], me["role"]) == (course.ids[0], "member")


def test_a_link_survives_a_scanner_and_works_once_however_many_try(course, gateway, stranger):
    link = ask(gateway, stranger, mailbox(course), next="/me/face")
    parts, body = urlsplit(link), {"code": accounts.code_in(link)}
    assert (parts.path, parts.query) == ("/", "")
    assert parts.fragment == f"/sign-in?code={body['code']}&next=/me/face"
    assert stranger.get("/auth/code", params=body).status_code == 405
    with gateway.runtime.work() as work:
        assert body["code"] not in work.db.scalars(select(SignInCode.digest)).all()
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(lambda _: stranger.post("/auth/code", json=body), range(4))
    assert sorted(reply.status_code for reply in replies) == [200, 401, 401, 401]


def test_an_old_link_is_refused(course, gateway, stranger):
    code = accounts.code_in(ask(gateway, stranger, mailbox(course)))
    accounts.change_rows(gateway, SignInCode, SignInCode.email == mailbox(course), expires_at=now())
    assert "expired" in stranger.refusal(401, "POST", "/auth/code", {"code": code})


@pytest.mark.one_database
def test_asking_is_limited_and_tells_nobody_who_is_known(course, gateway, stranger):
    unknown = accounts.address()
    for email in (unknown, mailbox(course)):
        replies = [stranger.post("/auth/link", json={"email": email}) for _ in range(6)]
        assert [(each.status_code, each.content) for each in replies[:5]] == [(202, b"")] * 5
        assert replies[5].status_code == 429
    accounts.mails_to(gateway, mailbox(course), 5)
    assert accounts.written_mail(gateway, unknown) == []


@pytest.mark.one_database
@pytest.mark.parametrize("next", ["//example.com", "https://example.com", "/\\x", "/a b", "/a\n"])
def test_a_link_leads_nowhere_but_into_the_app(stranger, next):
    stranger.refusal(422, "POST", "/auth/link", {"email": accounts.address(), "next": next})


@pytest.mark.parametrize("had_an_address", [True, False])
def test_another_courses_teacher_cannot_redirect_a_students_mail(api, course, had_an_address):
    victim = f"/students/{course.ids[0]}"
    if not had_an_address:
        api.call("PATCH", victim, {"email": None})
    before = api.call("GET", victim)
    theirs = Course(api, students=0)
    teacher = accounts.teacher(theirs)
    # The second time, the student is already on their roster.
    for _ in range(2):
        list_as(teacher, theirs, course.ids[0], teacher.me["email"])
    assert api.call("GET", victim) == before


def test_a_teacher_corrects_an_address_only_until_the_student_has_signed_in(api, course, gateway):
    teacher, corrected = accounts.teacher(course), accounts.address()
    list_as(teacher, course, course.ids[0], corrected)
    student = accounts.by_link(gateway, corrected)
    list_as(teacher, course, course.ids[0], teacher.me["email"])
    assert student.call("GET", "/me")["student_id"] == course.ids[0]


def test_a_corrected_address_moves_the_student_at_once_and_no_staff_role(api, course, gateway):
    tutor = accounts.student(course)
    other = Course(api, students=0)
    api.call("POST", f"{other.path}/staff", {"email": mailbox(course), "role": "assistant"})
    new = accounts.address()
    api.call("PATCH", f"/students/{course.ids[0]}", {"email": new})
    before, after = tutor.call("GET", "/me"), accounts.by_link(gateway, new).me
    assert (before["student_id"], [c["role"] for c in before["courses"]]) == (None, ["assistant"])
    assert (after["student_id"], [c["role"] for c in after["courses"]]) == (
        course.ids[0],
        ["student"],
    )


def test_a_wrong_address_loses_the_students_name_once_corrected(api, course, gateway):
    stranger = accounts.by_link(gateway, mailbox(course))
    assert stranger.me["name"] == f"Student {course.ids[0]}"
    api.call("PATCH", f"/students/{course.ids[0]}", {"email": accounts.address()})
    assert accounts.by_link(gateway, mailbox(course)).me["name"] == mailbox(course)


def test_a_shared_address_stands_for_neither_student(api, course, gateway):
    api.call("PATCH", f"/students/{course.ids[1]}", {"email": mailbox(course)})
    me = accounts.by_link(gateway, mailbox(course)).me
    assert me["student_id"] is None
    assert "Several students" in me["notices"][0]


def test_listing_a_students_address_again_does_not_unseat_them(api, course, gateway):
    accounts.student(course)
    api.call("PATCH", f"/students/{course.ids[1]}", {"email": mailbox(course)})
    assert accounts.by_link(gateway, mailbox(course)).me["student_id"] == course.ids[0]


def test_erasing_a_student_erases_their_account(api, course):
    student = accounts.student(course)
    api.call("DELETE", f"/students/{course.ids[0]}")
    student.refusal(401, "GET", "/me")
    assert api.items("/accounts", search=mailbox(course)) == []


def test_the_sweep_drops_only_accounts_that_lead_nowhere(api, course, gateway):
    clients = [accounts.person(api, "member"), accounts.assistant(course), accounts.student(course)]
    ids = [UUID(client.me["id"]) for client in clients]
    for client in clients:
        client.call("DELETE", "/me/sign-ins")
    accounts.change_rows(gateway, Account, Account.id.in_(ids), created_at=now() - timedelta(31))
    sweep_accounts(gateway.runtime)
    assert [api.get(f"/accounts/{each}").status_code for each in ids] == [404, 200, 200]
