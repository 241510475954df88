"""Lets other features follow the registers, inside the transaction that changes them.

A feature registers its listeners in its `tasks.py`, which is always imported.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from uuid import UUID

from adsum.gateway.attendance.rules import Source, Status
from adsum.gateway.kit.work import Work
from adsum.gateway.sessions.tables import ClassSession, State


class Change(NamedTuple):
    session_id: UUID
    student_pk: int
    previous: Status
    # None when the record is about to be deleted, with its session or its student.
    status: Status | None = None
    source: Source | None = None
    photo_id: UUID | None = None
    model_id: str | None = None


RecordListener = Callable[[Work, Sequence[Change]], None]
SessionListener = Callable[[Work, ClassSession], None]
DeletionListener = Callable[[Work, Sequence[ClassSession]], None]

record_listeners: list[RecordListener] = []
closing_listeners: list[SessionListener] = []
state_listeners: list[SessionListener] = []
deletion_listeners: list[DeletionListener] = []


def on_records_changed(listener: RecordListener) -> RecordListener:
    record_listeners.append(listener)
    return listener


def on_session_closed(listener: SessionListener) -> SessionListener:
    """Called once the absences are written, and not again for a session that is closed already."""
    closing_listeners.append(listener)
    return listener


def on_session_state_changed(listener: SessionListener) -> SessionListener:
    """Called when a session is closed, reopened or cancelled."""
    state_listeners.append(listener)
    return listener


def on_sessions_deleted(listener: DeletionListener) -> DeletionListener:
    """Called while their rows are still there."""
    deletion_listeners.append(listener)
    return listener


def state_changed(work: Work, session: ClassSession) -> None:
    closing = closing_listeners if session.state == State.CLOSED else []
    for listener in [*closing, *state_listeners]:
        listener(work, session)
