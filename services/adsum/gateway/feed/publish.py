"""Notes events in the writer's own transaction: one statement, and no lock that writers share."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import insert

from adsum.gateway.attendance.events import Change
from adsum.gateway.feed.listeners import anyone_listens
from adsum.gateway.feed.numbering import number_waiting_events
from adsum.gateway.feed.tables import EventBatch, EventType
from adsum.gateway.kit.work import Work
from adsum.gateway.sessions.tables import ClassSession, State

_BY_STATE = {
    State.CLOSED: EventType.SESSION_CLOSED,
    State.OPEN: EventType.SESSION_REOPENED,
    State.CANCELLED: EventType.SESSION_CANCELLED,
}


def publish_changes(work: Work, changes: Sequence[Change]) -> None:
    ids = {change.session_id for change in changes}
    places = {key: _place(work.db.get_one(ClassSession, key)) for key in ids}
    entries = [
        places[change.session_id]
        | {"student_pk": change.student_pk, "previous": change.previous}
        | {"status": change.status, "source": change.source}
        for change in changes
    ]
    _publish(work, EventType.RECORD_CHANGED, entries)


def publish_state(work: Work, session: ClassSession) -> None:
    _publish(work, _BY_STATE[session.state], [_place(session)])


def publish_deletions(work: Work, sessions: Sequence[ClassSession]) -> None:
    _publish(work, EventType.SESSION_DELETED, [_place(session) for session in sessions])


def _place(session: ClassSession) -> dict[str, Any]:
    return {"course_id": str(session.course_id), "session_id": str(session.id)}


def _publish(work: Work, kind: EventType, entries: list[dict[str, Any]]) -> None:
    if entries:
        batch = {"type": kind, "changed_by": work.caller.name, "entries": entries}
        if work.db.scalar(insert(EventBatch).values(batch).returning(anyone_listens())):
            work.runtime.jobs.enqueue(work, number_waiting_events)
