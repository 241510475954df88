from datetime import datetime
from uuid import UUID

from sqlalchemy import BigInteger, select
from sqlalchemy.orm import Mapped, column_property, mapped_column

from adsum.gateway.attendance.rules import Mark, Source, Status
from adsum.gateway.kit.database import Created, Serial, Table, belongs_to
from adsum.gateway.students.tables import Student


class Record(Table):
    """A student's status in a session. One who is expected and has no row is unconfirmed."""

    __tablename__ = "records"

    session_id: Mapped[UUID] = belongs_to("sessions", primary_key=True, index=False)
    student_pk: Mapped[int] = belongs_to("students", primary_key=True)
    status: Mapped[Status]
    source: Mapped[Source]
    # What a person set by hand. `status` and `source` follow from this and the other evidence.
    mark: Mapped[Status | None]
    marked_at: Mapped[datetime | None]
    # When it last became absent, from which the time for a dispute runs.
    absent_since: Mapped[datetime | None] = mapped_column(index=True)
    # When the student was emailed of that. A session sends them one such email at most.
    told_at: Mapped[datetime | None]

    @property
    def by_hand(self) -> Mark | None:
        return Mark(self.mark, self.marked_at) if self.mark and self.marked_at else None


class RecordChange(Table):
    """Triggers make it append-only. It has no foreign keys, so it outlives what it tells of."""

    __tablename__ = "record_changes"

    id: Mapped[Serial]
    session_id: Mapped[UUID] = mapped_column(index=True)
    student_pk: Mapped[int] = mapped_column(BigInteger, index=True)
    previous: Mapped[Status]
    # Null when the record was deleted, with its session or its student.
    status: Mapped[Status | None]
    source: Mapped[Source | None]
    changed_by: Mapped[str]
    changed_at: Mapped[Created]
    photo_id: Mapped[UUID | None]
    model_id: Mapped[str | None]

    student_id: Mapped[str | None] = column_property(
        select(Student.student_id).where(Student.id == student_pk).scalar_subquery()
    )
