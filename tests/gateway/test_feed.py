import random
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, event

from adsum.gateway.attendance.events import Change
from adsum.gateway.attendance.rules import Source, Status
from adsum.gateway.attendance.service import mark
from adsum.gateway.feed.publish import publish_changes
from adsum.gateway.lti.tables import Link
from adsum.gateway.moodle.tables import MoodleLink
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.webhooks.tables import Webhook
from tests.support.api import Course


@pytest.fixture
def course(api):
    return Course(api, enrol=False)


class Reader:
    def __init__(self, course, limit=100):
        self.api, self.params = course.api, {"course_id": course.id, "limit": limit}

    def news(self):
        page = self.api.call("GET", "/events", **self.params)
        self.params["cursor"] = page["cursor"]
        return page["items"] + (self.news() if page["more"] else [])


def brief(events):
    return [(each["type"], each["data"]["student_id"], each["data"]["status"]) for each in events]


def test_the_feed_tells_a_sessions_story_once(course):
    reader, session = Reader(course, limit=2), course.session()
    assert reader.news() == []
    session.mark(0, "late")
    session.do("close")
    session.do("close")
    assert brief(reader.news()) == [
        ("record.changed", course.ids[0], "late"),
        *[("record.changed", each, "absent") for each in course.ids[1:]],
        ("session.closed", None, None),
    ]
    assert reader.news() == []
    session.do("reopen")
    assert reader.news()[-1]["type"] == "session.reopened"
    course.api.call("DELETE", course.path)
    last = brief(reader.news())
    assert {("record.changed", course.ids[0], None), ("session.deleted", None, None)} < set(last)


def test_a_deleted_student_is_named_nowhere(api, course):
    course.session().mark(0, "present")
    api.call("DELETE", f"/students/{course.ids[0]}")
    changed = "record.changed"
    assert brief(Reader(course).news()) == [(changed, None, "present"), (changed, None, None)]


def test_a_change_that_commits_late_is_not_skipped(course, gateway):
    if gateway.runtime.engine.name == "sqlite":
        pytest.skip("SQLite has one writer at a time")
    reader, slow, quick = Reader(course), course.session(), course.session()
    with gateway.runtime.work() as work:
        mark(work, work.db.get(ClassSession, uuid.UUID(slow.id)), course.ids[0], Status.LATE)
        work.db.flush()
        quick.mark(1, "present")
        assert brief(reader.news()) == [("record.changed", course.ids[1], "present")]
    assert brief(reader.news()) == [("record.changed", course.ids[0], "late")]


def test_a_change_that_is_rolled_back_is_not_told(course, gateway):
    session = course.session()
    with gateway.runtime.work() as work:
        mark(work, work.db.get(ClassSession, uuid.UUID(session.id)), course.ids[0], Status.LATE)
        work.db.rollback()
    assert Reader(course).news() == []


def test_readers_among_writers_all_see_the_log_in_its_order(api, course):
    sessions = [course.session(), course.session()]

    def write(seed):
        choose = random.Random(seed).choice
        for _ in range(8):
            choose(sessions).mark(choose(range(4)), choose(["present", "late", "absent"]))

    def read():
        reader, seen = Reader(course, limit=3), []
        while not all(writer.done() for writer in writers):
            seen += reader.news()
        return seen + reader.news()

    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(write, seed) for seed in range(4)]
        first, second = [each.result() for each in [pool.submit(read), pool.submit(read)]]
    assert [writer.exception() for writer in writers] == [None] * 4
    assert first == second
    for session in sessions:
        told = [each["data"] for each in first if each["data"]["session_id"] == session.id]
        logged = api.items(f"{session.path}/changes")
        assert [(each["student_id"], each["status"]) for each in told] == [
            (each["student_id"], each["status"]) for each in logged
        ]


@pytest.mark.parametrize("cursor", ["nonsense", "1-000000000000", "9" * 30, "999999", "-1"])
def test_a_cursor_from_elsewhere_is_refused(api, cursor):
    assert "cursor" in api.refusal(422, "GET", "/events", cursor=cursor)


def test_with_no_listener_any_number_of_changes_costs_one_statement(course, gateway):
    statements, session_id = [], uuid.UUID(course.session().id)
    with gateway.runtime.work() as work:
        session = work.db.get(ClassSession, session_id)
        for listener in (Webhook, Link, MoodleLink):
            work.db.execute(delete(listener))
        event.listen(work.db.connection(), "before_cursor_execute", lambda *a: statements.append(1))
        change = Change(session.id, 1, Status.UNCONFIRMED, Status.PRESENT, Source.PHOTO)
        publish_changes(work, [change] * 300)
        work.db.rollback()
    assert len(statements) == 1
