"""Closed sessions reach Moodle's Attendance activity, here a stand-in on loopback."""

from datetime import UTC, datetime
from uuid import UUID

import pytest

from adsum.gateway.moodle.tables import MoodleLink
from tests.support import accounts
from tests.support.api import Course
from tests.support.moodle import INSTANCE, TOKEN, MockMoodle
from tests.support.processes import wait_until
from tests.support.receiver import allow_loopback

START = int(datetime(2027, 1, 11, 9, tzinfo=UTC).timestamp())


@pytest.fixture
def course(api):
    course = Course(api, students=3, enrol=False)
    yield course
    api.delete(f"{course.path}/moodle")


@pytest.fixture
def moodle(gateway, monkeypatch, course):
    """It knows student 0 by id number and 1 by email, and does not have 2."""
    allow_loopback(gateway, monkeypatch)
    users = [
        {"id": 70, "idnumber": course.ids[0], "groups": [{"id": 8, "name": "Lab"}]},
        {"id": 71, "email": f"{course.ids[1].upper()}@example.edu"},
    ]
    with MockMoodle(users) as mock:
        yield mock


def link(course, moodle, client=None, **fields):
    body = {"activity_url": moodle.activity_url, "token": TOKEN} | fields
    return (client or course.api).send_file("PUT", f"{course.path}/moodle", body)


def pushes(course):
    return course.api.call("GET", f"{course.path}/moodle")["sessions"]


def settled(course):
    return wait_until(lambda: [each for each in pushes(course) if not each["waiting"]])


def closed(course, **fields):
    session = course.session(**fields)
    session.mark(0, "late")
    session.do("close")
    return session


def test_a_session_is_sent_on_closing_corrected_and_taken_back(course, moodle):
    assert link(course, moodle, accounts.teacher(course)).status_code == 200
    session = closed(course, title="<b>Cells</b>")
    (push,) = settled(course)
    assert (push["problem"], push["unmatched"]) == (None, [course.ids[2]])
    assert moodle.registers() == [{70: "L", 71: "A"}]
    (made,) = moodle.sessions.values()
    assert (made["sessdate"], made["duration"]) == (START, 3600)
    assert made["description"] == "&lt;b&gt;Cells&lt;/b&gt;"
    session.mark(1, "excused")
    wait_until(lambda: moodle.registers() == [{70: "L", 71: "E"}])
    assert moodle.calls.count("mod_attendance_update_user_status") == 3
    course.api.call("DELETE", session.path)
    wait_until(lambda: not moodle.sessions)


def test_a_session_that_moodle_already_has_is_filled_and_never_deleted(course, moodle):
    moodle.mod_attendance_add_session(INSTANCE, START)
    session = closed(course)
    link(course, moodle)
    settled(course)
    session.do("cancel")
    wait_until(lambda: any("Delete it there" in str(each["problem"]) for each in pushes(course)))
    assert moodle.registers() == [{70: "L", 71: "A"}]


@pytest.mark.one_database
def test_a_session_arrives_after_moodle_has_been_down(course, moodle):
    link(course, moodle)
    moodle.down = True
    closed(course)
    wait_until(lambda: any("503" in str(each["problem"]) for each in pushes(course)))
    moodle.down = False
    assert settled(course)[0]["problem"] is None
    assert moodle.registers() == [{70: "L", 71: "A"}]


@pytest.mark.one_database
def test_translated_acronyms_are_named_and_a_section_goes_to_its_group(api, course, moodle):
    moodle.statuses, moodle.groupmode = dict(enumerate("AVEF", 11)), 1
    api.call("POST", f"{course.path}/roster", file=f"id,section\n{course.ids[0]},Lab".encode())
    closed(course, section_id=api.items(f"{course.path}/sections")[0]["id"])
    link(course, moodle)
    assert "['A', 'V', 'E', 'F']" in settled(course)[0]["problem"]
    link(course, moodle, acronyms={"present": "A", "late": "V", "absent": "F"})
    assert settled(course)[0]["problem"] is None
    assert moodle.registers() == [{70: "V"}]
    assert [session["groupid"] for session in moodle.sessions.values()] == [8]


@pytest.mark.one_database
def test_a_status_set_that_reuses_a_letter_gets_no_wrong_marks(course, moodle):
    """Here `A` is present."""
    moodle.statuses = dict(enumerate("AVEF", 11))
    course.session().do("close")
    link(course, moodle)
    assert "acronyms" in settled(course)[0]["problem"]
    assert moodle.registers() == [{}]


def test_a_link_that_could_not_work_is_refused_with_its_cause(api, course, moodle):
    def cause(**fields):
        reply = link(course, moodle, **fields)
        assert reply.status_code == 422
        return reply.json()["detail"]

    assert "Invalid token" in cause(token="f" * 32)
    assert "view.php" in cause(activity_url=moodle.url)
    assert "not an Attendance" in cause(activity_url=f"{moodle.activity_url}0")
    assert "404" in cause(activity_url=moodle.activity_url.replace("/lms", ""))
    moodle.functions.remove("core_enrol_get_enrolled_users")
    assert "core_enrol_get_enrolled_users" in cause()
    assert api.call("GET", f"{course.path}/moodle") is None


def test_a_private_address_is_not_called_by_default(course):
    with MockMoodle([]) as moodle:
        assert "ADSUM_OUTBOUND_NETWORKS" in link(course, moodle).json()["detail"]
        assert moodle.connections == 0


def test_the_token_is_kept_encrypted_and_never_shown(gateway, course, moodle):
    assert TOKEN not in link(course, moodle).text
    with gateway.runtime.work() as work:
        assert TOKEN.encode() not in work.db.get_one(MoodleLink, UUID(course.id)).token
