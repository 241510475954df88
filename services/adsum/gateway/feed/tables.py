from datetime import datetime
from enum import StrEnum
from typing import Any, Self
from uuid import UUID

from sqlalchemy import JSON, BigInteger, Index, select
from sqlalchemy.orm import Mapped, column_property, mapped_column

from adsum.gateway.attendance.rules import Source, Status
from adsum.gateway.kit.database import Created, Serial, Table
from adsum.gateway.students.tables import Student


class EventType(StrEnum):
    RECORD_CHANGED = "record.changed"
    SESSION_CLOSED = "session.closed"
    SESSION_REOPENED = "session.reopened"
    SESSION_CANCELLED = "session.cancelled"
    SESSION_DELETED = "session.deleted"


class EventBatch(Table):
    """Events as a writer left them, not yet numbered."""

    __tablename__ = "event_batches"

    id: Mapped[Serial]
    type: Mapped[EventType]
    changed_by: Mapped[str]
    happened_at: Mapped[Created]
    entries: Mapped[list[dict[str, Any]]] = mapped_column(JSON)


class FeedHead(Table):
    """One row: the last number given, and the lock for giving more."""

    __tablename__ = "feed_head"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    position: Mapped[int] = mapped_column(BigInteger)


class Event(Table):
    """Like the log of changes, it has no foreign keys and names no student who was deleted."""

    __tablename__ = "events"
    __table_args__ = (Index(None, "course_id", "position"),)

    position: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    # A position may be given again after a backup is restored; this never is.
    id: Mapped[UUID]
    type: Mapped[EventType]
    changed_by: Mapped[str]
    happened_at: Mapped[datetime]
    course_id: Mapped[UUID]
    session_id: Mapped[UUID]
    student_pk: Mapped[int | None] = mapped_column(BigInteger)
    previous: Mapped[Status | None]
    status: Mapped[Status | None]
    source: Mapped[Source | None]

    student_id: Mapped[str | None] = column_property(
        select(Student.student_id).where(Student.id == student_pk).scalar_subquery()
    )

    @property
    def data(self) -> Self:
        """A reply nests some of the columns under this name."""
        return self
