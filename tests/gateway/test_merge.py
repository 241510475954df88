"""An admin makes two records of one person into one."""

import pytest
from sqlalchemy import func, select

from adsum.gateway.kit.database import Table
from adsum.gateway.students.merge import columns_naming_students
from adsum.gateway.students.tables import Student
from tests.support import accounts
from tests.support.api import Course


@pytest.fixture
def course(api):
    return Course(api, students=2, enrol=False)


def merge(course):
    body = {"duplicate_id": course.ids[1]}
    return course.api.call("POST", f"/students/{course.ids[0]}/merge", body)


def held(course, day, *statuses):
    session = course.session(f"2027-01-{day}T09:00")
    for person, status in enumerate(statuses):
        if status:
            session.mark(person, status)
    session.do("close")
    return session


def test_every_column_that_names_a_student_is_merged_or_is_a_log():
    merged = set(columns_naming_students())
    named = {c for t in Table.metadata.tables.values() for c in t.c if c.name == "student_pk"}
    assert {c.table.name for c in named - merged} <= {"record_changes", "audit_events", "events"}
    assert {"records", "memberships", "faces", "accounts"} <= {c.table.name for c in merged}


def test_the_kept_student_has_the_attendance_of_both(api, course):
    sessions = [
        held(course, 11, None, "present"),
        held(course, 12, "late", "absent"),
        held(course, 13),
        held(course, 14),
    ]
    week = {"first_day": "2027-01-14", "last_day": "2027-01-14"}
    api.call("POST", f"/students/{course.ids[1]}/leave", week)
    merge(course)
    statuses = ["present", "late", "absent", "excused"]
    assert [session.statuses() for session in sessions] == [[each, None] for each in statuses]
    assert course.rates() == {course.ids[0]: 66.7}
    last = api.items(f"{sessions[0].path}/changes")[-1]
    assert (last["student_id"], last["status"]) == (course.ids[0], "present")
    api.refusal(404, "GET", f"/students/{course.ids[1]}")


def test_the_duplicates_other_courses_come_along(api, course):
    other = Course(api, students=0)
    other.ids = course.ids[::-1]
    api.call("POST", f"{other.path}/students", {"student_id": course.ids[1], "name": "Ignored"})
    session = held(other, 11, "late")
    merge(course)
    assert session.statuses() == [None, "late"]


def test_the_old_id_does_not_bring_the_duplicate_back(api, course):
    name = merge(course)["name"]
    roster = f"id,name\n{course.ids[1]},Other Spelling\n{course.ids[0]},{name}\n".encode()
    reply = api.call("POST", f"{course.path}/roster", file=roster, replace=True)
    assert [reply[key] for key in ("added", "changed", "removed", "unchanged")] == [[], [], [], 1]


def test_portraits_and_named_faces_move(gateway, api, course):
    course.enrol(1)
    session = course.session()
    (face,) = session.photograph(1)["faces"]
    session.name(face, 1)
    with gateway.runtime.work() as work:
        old = work.db.scalar(select(Student.id).filter_by(student_id=course.ids[1]))
    assert merge(course)["consents"]
    assert session.statuses() == ["present", None]
    assert [each["has_portrait"] for each in api.items(f"{course.path}/students")] == [True]
    with gateway.runtime.work() as work:
        for column in columns_naming_students():
            assert work.db.scalar(select(func.count()).where(column == old)) == 0, column


def test_a_later_withdrawal_under_either_record_erases_the_face(api, course):
    course.enrol(0)
    for granted in (True, False):
        api.call("PUT", f"/students/{course.ids[1]}/consent", {"granted": granted})
    assert not merge(course)["consents"]
    assert [each["has_portrait"] for each in api.items(f"{course.path}/students")] == [False]


def test_two_who_were_both_named_in_one_photo_are_not_merged(api, course):
    session = course.session()
    for person, face in enumerate(session.photograph(0, 1)["faces"]):
        session.name(face, person)
    path = f"/students/{course.ids[0]}/merge"
    assert "two people" in api.refusal(409, "POST", path, {"duplicate_id": course.ids[1]})
    assert "themselves" in api.refusal(422, "POST", path, {"duplicate_id": course.ids[0]})
    assert session.statuses() == ["present", "present"]


def test_consent_that_staff_recorded_does_not_undo_the_students_own_refusal(course):
    accounts.student(course, 1).call("PUT", "/me/consent", {"granted": False})
    course.enrol(0)
    assert not merge(course)["consents"]
