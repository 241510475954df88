from datetime import timedelta
from types import SimpleNamespace
from uuid import UUID

import pytest

from adsum.gateway.courses.tables import Course
from adsum.gateway.lti import syncing, tasks
from adsum.gateway.lti.client import SCORE_SCOPE
from adsum.gateway.reports.grades import set_weights
from adsum.gateway.reports.schemas import Weights
from tests.support.api import Session
from tests.support.processes import wait_until


def held(teacher, lms, *statuses):
    """A closed session. Those with no status given are absent."""
    made = teacher.call("POST", f"{teacher.page}/sessions", {"starts_at": "2027-01-11T09:00"})
    session = Session(SimpleNamespace(api=teacher, ids=lms.ids), made["id"])
    for person, status in enumerate(statuses):
        session.mark(person, status)
    session.do("close")
    return session


def problem(teacher):
    return teacher.call("GET", f"{teacher.page}/lti")["grades_problem"] or ""


def test_grades_go_back_weighted_and_again_after_a_correction(lms, teacher):
    teacher.call("PUT", f"{teacher.page}/grading", {"late": 0.25, "excused": 0.5})
    session = held(teacher, lms, "present", "late", "excused")
    wait_until(lambda: lms.grades() == {"s0": 100, "s1": 25, "s2": 50, "s3": 0, "s4": 0})
    (column,) = lms.columns.values()
    assert (column["label"], column["scoreMaximum"]) == ("Attendance", 100)
    session.mark(3, "present")
    wait_until(lambda: lms.grades()["s3"] == 100)
    assert lms.posted[5:] == ["s3"]


@pytest.mark.one_database
def test_the_schedule_finds_a_silent_change_and_reopening_clears_grades(
    lms, teacher, gateway, monkeypatch
):
    monkeypatch.setattr(tasks, "_SPREAD_SECONDS", 1)
    session = held(teacher, lms, "late")
    wait_until(lambda: len(lms.scores) == 5)
    with gateway.runtime.work() as work:
        set_weights(work, work.db.get(Course, UUID(teacher.page[-36:])), Weights(late=0.1))
    tasks.tend_links(gateway.runtime)
    wait_until(lambda: lms.grades()["s0"] == 10)
    session.do("reopen")
    wait_until(lambda: set(lms.grades().values()) == {None})


@pytest.mark.one_database
def test_grades_outlast_an_outage_a_refusal_and_a_deleted_column(lms, teacher, monkeypatch):
    monkeypatch.setattr(syncing, "SETTLE", timedelta(milliseconds=50))
    lms.intercept = lambda request: (503, {}, b"")
    held(teacher, lms, "present")
    wait_until(lambda: "503" in problem(teacher))
    lms.intercept = lambda request: b'"s0"' in request.body and (422, {}, b"")
    wait_until(lambda: "422" in problem(teacher))
    assert sorted(lms.scores) == ["s1", "s2", "s3", "s4"]
    lms.intercept, lms.columns, lms.scores = lambda request: None, {}, {}
    teacher.call("POST", f"{teacher.page}/lti/grades")
    wait_until(lambda: len(lms.scores) == 5 and not problem(teacher))
    assert len(lms.columns) == 1


@pytest.mark.one_database
def test_a_student_who_is_two_users_is_graded_as_the_one_in_the_course(api, lms, teacher):
    api.call("POST", f"/students/{lms.ids[0]}/merge", {"duplicate_id": lms.ids[1]})
    lms.intercept = lambda request: b'"s1"' in request.body and (422, {}, b"")
    held(teacher, lms, "present")
    wait_until(lambda: lms.grades() == {"s0": 100, "s2": 0, "s3": 0, "s4": 0})
    assert not problem(teacher)


@pytest.mark.one_database
def test_a_grade_whose_answer_was_lost_is_not_trusted(lms, teacher):
    def take_it_and_fail(request):
        if b'"scoreGiven":0' in request.body:
            lms.scores["s0"]["scoreGiven"] = 0
            return 504, {}, b""
        return None

    session = held(teacher, lms, "present")
    wait_until(lambda: len(lms.scores) == 5)
    lms.intercept = take_it_and_fail
    session.mark(0, "absent")
    wait_until(lambda: lms.grades()["s0"] == 0)
    session.mark(0, "present")
    wait_until(lambda: lms.grades()["s0"] == 100)


@pytest.mark.one_database
def test_an_assignments_own_column_is_used_and_only_while_switched_on(lms, visitor):
    lms.columns["own"] = {"id": f"{lms.url}/columns/own?type_id=7"}
    endpoint = {"scope": [SCORE_SCOPE], "lineitem": lms.columns["own"]["id"]}
    claims = {"https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": endpoint}
    teacher = visitor.launch("teacher", **claims)
    teacher.call("PATCH", f"{teacher.page}/lti", {"send_grades": False})
    held(teacher, lms)
    assert "switched off" in teacher.refusal(409, "POST", f"{teacher.page}/lti/grades")
    assert not lms.scores
    teacher.call("PATCH", f"{teacher.page}/lti", {"send_grades": True})
    wait_until(lambda: len(lms.scores) == 5)
    assert list(lms.columns) == ["own"]
