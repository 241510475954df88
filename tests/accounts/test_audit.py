import csv
import io

import pytest
from sqlalchemy import delete, update
from sqlalchemy.exc import DBAPIError

from adsum.gateway.audit import requests
from adsum.gateway.audit.tables import AuditEvent
from tests.support import accounts
from tests.support.api import Course


def story(api, **filters):
    return [(e["kind"], e["action"]) for e in reversed(api.items("/audit", **filters))]


def test_the_log_tells_what_a_teacher_did_and_looked_at(api):
    course = Course(api, students=1)
    photo = course.session().photograph(0)
    teacher = accounts.teacher(course)
    teacher.call("GET", course.path)
    teacher.get(f"/photos/{photo['id']}/image")
    teacher.get(f"{course.path}/attendance.csv")
    teacher.call("PATCH", course.path, {"name": "N"})
    teacher.refusal(422, "PATCH", course.path, {"name": ""})
    accounts.key(teacher, ["attend"]).call("DELETE", f"/photos/{photo['id']}")
    assert story(api, account_id=teacher.me["id"]) == [
        ("sign_in", "sign_in"),
        ("face_data", "get_photo_image"),
        ("export", "export_attendance"),
        ("change", "update_course"),
        ("access", "create_key"),
        ("deletion", "delete_photo"),
    ]
    (look,) = api.items("/audit", account_id=teacher.me["id"], kind="face_data")
    assert (look["actor"], look["details"]) == (teacher.me["email"], {"photo_id": photo["id"]})


def test_consent_is_logged_and_erasure_takes_the_students_id_out(api, course):
    student = accounts.student(course)
    for granted in (True, False):
        api.call("PUT", f"/students/{course.ids[0]}/consent", {"granted": granted})
    entries = api.items("/audit", student_id=course.ids[0], kind="consent")
    assert [entry["details"]["granted"] for entry in entries] == [False, True]
    since = api.items("/audit", account_id=student.me["id"])[-1]["at"]
    api.call("DELETE", f"/students/{course.ids[0]}")
    assert ("deletion", "delete_student") in story(api, since=since)
    assert course.ids[0] not in api.get("/audit.csv", params={"since": since}).text


def test_refused_sign_ins_and_roles_are_logged_without_secrets(api, course, login, stranger):
    stranger.refusal(401, "POST", "/auth/password", login | {"password": "a wrong password"})
    (refused,) = api.call("GET", "/audit", action="sign_in_refused", limit=1)["items"]
    staff = api.call("POST", f"{course.path}/staff", {"email": login["email"], "role": "teacher"})
    (role,) = api.call("GET", "/audit", action="set_role", limit=1)["items"]
    who = {"account_id": staff["account_id"]}
    assert refused["details"] == who | {"method": "password", "client": "127.0.0.1"}
    assert role["details"] == who | {"course_id": course.id, "role": "teacher"}
    secrets = [*login.values(), "a wrong password", accounts.key(api, ["read"]).key["key"]]
    everything = api.get("/audit.csv").text
    assert [each for each in secrets if each in everything] == []


def test_the_export_matches_the_list_and_runs_no_formula(api):
    admin = accounts.person(api, "admin", f"={accounts.address()}")
    admin.get("/audit.csv", params={"kind": "consent"})
    text = api.get("/audit.csv", params={"account_id": admin.me["id"]}).content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["kind"], row["action"]) for row in rows] == story(api, account_id=admin.me["id"])
    assert (rows[-1]["kind"], rows[-1]["actor"]) == ("export", f"'{admin.me['email']}")


def test_a_change_that_cannot_be_logged_is_not_made(api, course, monkeypatch):
    monkeypatch.setattr(requests, "record", None)
    assert api.delete(course.path, headers={"Connection": "close"}).status_code == 500
    api.call("GET", course.path)


@pytest.mark.parametrize("change", [update(AuditEvent).values(actor="x"), delete(AuditEvent)])
def test_the_database_refuses_to_change_the_log(course, gateway, change):
    with pytest.raises(DBAPIError, match="append-only"), gateway.runtime.work() as work:
        work.db.execute(change)
