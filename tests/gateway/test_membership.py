"""Sections, add and drop dates, and leave: who is expected, and what counts towards a rate."""

import csv
import io
from uuid import UUID

import pytest

from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession
from tests.support.api import Course
from tests.support.review import age

P, E, A, U = "present", "excused", "absent", "unconfirmed"


@pytest.fixture
def course(api):
    return Course(api, students=3, enrol=False)


def set_membership(course, person, **fields):
    memberships = course.api.items(f"{course.path}/memberships", limit=2)
    (own,) = (each for each in memberships if each["student_id"] == course.ids[person])
    course.api.call("PUT", f"/memberships/{own['id']}", fields)


def held(course, day, *present, **fields):
    session = course.session(f"{day}T09:00", **fields)
    for person in present:
        session.mark(person, P)
    session.do("close")
    return session


def exported(course):
    return list(
        csv.reader(
            io.StringIO(course.api.get(f"{course.path}/attendance.csv").content.decode("utf-8-sig"))
        )
    )


def test_a_rate_counts_closed_sessions_between_the_add_and_drop_dates(course):
    set_membership(course, 1, added_on="2027-01-12")
    set_membership(course, 2, dropped_on="2027-01-12")
    assert held(course, "2027-01-11", 2).statuses() == [A, None, P]
    assert held(course, "2027-01-12", 0, 1).statuses() == [P, P, None]
    course.session("2027-01-13T09:00").mark(0, A)
    assert list(course.rates().values()) == [50, 100, 100]
    header, *rows = exported(course)
    assert header[3:6] == ["2027-01-11 09:00", "2027-01-12 09:00", "2027-01-13 09:00"]
    assert [row[3:6] for row in rows] == [[A, P, A], ["", P, U], [P, "", ""]]
    assert [row[-1] for row in rows] == ["50.0", "100.0", "100.0"]


def test_a_sections_session_counts_only_for_its_students(course):
    lab = course.api.call("POST", f"{course.path}/sections", {"name": "Lab"})["id"]
    set_membership(course, 0, section_id=lab)
    assert held(course, "2027-01-11", 1, section_id=lab).statuses() == [A, P, None]
    assert list(course.rates().values()) == [0, None, None]
    assert "sessions" in course.api.refusal(409, "DELETE", f"/sections/{lab}")


def test_another_courses_section_is_refused(api, course):
    other = api.call("POST", f"{Course(api, students=0).path}/sections", {"name": "A"})["id"]
    body = {"starts_at": "2027-01-11T09:00", "section_id": other}
    assert "section" in api.refusal(422, "POST", f"{course.path}/sessions", body)


def test_a_late_joiner_is_not_absent_from_sessions_already_closed(course):
    before = held(course, "2027-01-11")
    course.ids.append(f"{course.ids[0]}-late")
    course.api.call(
        "POST", f"{course.path}/students", {"student_id": course.ids[3], "name": "Late"}
    )
    before.do("reopen")
    before.do("close")
    assert before.statuses()[3] is None
    held(course, "2027-01-12", 3)
    assert course.rates()[course.ids[3]] == 100


def left_open_a_week(gateway, course):
    session = course.session("2020-01-13T09:00")
    age(gateway, ClassSession.roster_until, 7, ClassSession.id == UUID(session.id))
    age(gateway, Membership.created_at, 7, Membership.course_id == UUID(course.id))
    return session


def test_a_session_left_open_keeps_the_roster_that_it_was_held_with(gateway, course):
    session, (leaver, *_) = left_open_a_week(gateway, course), course.ids
    session.mark(0, P)
    course.ids.append(f"{leaver}-late")
    course.api.call("POST", f"{course.path}/roster", file=f"id,name\n{course.ids[3]},L".encode())
    course.api.call("DELETE", f"{course.path}/students/{leaver}")
    course.api.call("PATCH", session.path, {"starts_at": "2020-01-13T09:00", "title": "Cells"})
    session.do("close")
    assert session.statuses() == [P, A, A, None]
    assert course.rates()[leaver] == 100


def test_a_session_held_before_the_first_roster_takes_it(gateway, api):
    course = Course(api, students=0)
    session = left_open_a_week(gateway, course)
    api.call("POST", f"{course.path}/roster", file=f"id,name\n{course.id},A".encode())
    assert list(session.records()) == [course.id]


def test_a_student_who_leaves_keeps_their_history(course):
    before = held(course, "2027-01-11", 0)
    course.api.call("DELETE", f"{course.path}/students/{course.ids[0]}")
    assert held(course, "2027-01-12").statuses() == [None, A, A]
    assert before.statuses()[0] == P
    assert course.rates()[course.ids[0]] == 100
    assert len(course.api.items(f"{course.path}/students")) == 2


def test_leave_excuses_sessions_made_before_and_after_it_was_granted(course):
    api, week = course.api, {"first_day": "2027-01-11", "last_day": "2027-01-15"}
    earlier = held(course, "2027-01-11")
    leave = api.call("POST", f"/students/{course.ids[0]}/leave", week)
    later, attended = course.session("2027-01-15T23:30"), held(course, "2027-01-12", 0)
    assert [each.statuses()[0] for each in (earlier, later, attended)] == [E, E, P]
    assert held(course, "2027-01-16").statuses()[0] == A
    assert course.rates()[course.ids[0]] == 50
    assert api.items(f"/students/{course.ids[0]}/leave") == [leave]
    api.call(
        "PUT", f"/leave/{leave['id']}", week | {"first_day": "2027-01-12", "course_id": course.id}
    )
    assert [each.statuses()[0] for each in (earlier, later)] == [A, E]
    api.call("DELETE", f"/leave/{leave['id']}")
    assert later.statuses()[0] == U


def test_a_session_moved_out_of_the_leave_is_no_longer_excused(course):
    course.api.call(
        "POST",
        f"/students/{course.ids[0]}/leave",
        {"first_day": "2027-01-11", "last_day": "2027-01-11"},
    )
    session = course.session("2027-01-11T09:00")
    course.api.call("PATCH", session.path, {"starts_at": "2027-01-12T09:00"})
    assert session.statuses()[0] == U


def test_a_name_stays_text_in_the_export(course):
    course.api.call("PATCH", f"/students/{course.ids[0]}", {"name": "=1+1"})
    course.api.call("PATCH", f"/students/{course.ids[1]}", {"name": 'Zoë "Z", 李'})
    assert [row[:2] for row in exported(course)[1:3]] == [
        [course.ids[0], "'=1+1"],
        [course.ids[1], 'Zoë "Z", 李'],
    ]
