from datetime import timedelta
from types import SimpleNamespace

import pytest

from adsum.gateway.lti import syncing
from adsum.gateway.lti.client import SCORE_SCOPE
from adsum.gateway.lti.tasks import tend_links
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
def test_new_weights_are_sent_and_a_reopened_session_clears_its_grades(lms, teacher, gateway):
    session = held(teacher, lms, "late")
    wait_until(lambda: len(lms.scores) == 5)
    teacher.call("PUT", f"{teacher.page}/grading", {"late": 0.1, "excused": None})
    tend_links(gateway.runtime)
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
