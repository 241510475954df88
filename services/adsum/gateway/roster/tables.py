from datetime import date, datetime
from uuid import UUID

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, relationship

from adsum.gateway.kit.database import Created, Id, Serial, Table, belongs_to
from adsum.gateway.students.tables import Student


class Membership(Table):
    """One stretch of a student's time on a course, in at most one section.

    A student in two sections, or one who left and came back, has two.
    """

    __tablename__ = "memberships"

    id: Mapped[Id]
    course_id: Mapped[UUID] = belongs_to("courses")
    student_pk: Mapped[int] = belongs_to("students")
    section_id: Mapped[UUID | None] = belongs_to("sections", "SET NULL")
    added_on: Mapped[date | None]
    dropped_on: Mapped[date | None]
    created_at: Mapped[Created]
    removed_at: Mapped[datetime | None]

    student: Mapped[Student] = relationship(lazy="joined", innerjoin=True)

    @property
    def student_id(self) -> str:
        return self.student.student_id


class Alias(Table):
    """What another system calls a student. One system's `4021` is never taken for another's."""

    __tablename__ = "aliases"
    __table_args__ = (UniqueConstraint("system", "value"),)

    id: Mapped[Serial]
    student_pk: Mapped[int] = belongs_to("students")
    system: Mapped[str]
    value: Mapped[str]
