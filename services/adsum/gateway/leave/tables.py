from datetime import date
from uuid import UUID

from sqlalchemy import ColumnElement, and_, or_
from sqlalchemy.orm import Mapped, relationship

from adsum.gateway.kit.database import Id, Table, belongs_to
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.tables import Student


class Leave(Table):
    __tablename__ = "leave"

    id: Mapped[Id]
    student_pk: Mapped[int] = belongs_to("students")
    # Null for all of the student's courses.
    course_id: Mapped[UUID | None] = belongs_to("courses")
    first_day: Mapped[date]
    last_day: Mapped[date]
    reason: Mapped[str]

    student: Mapped[Student] = relationship(lazy="joined", innerjoin=True)

    @property
    def student_id(self) -> str:
        return self.student.student_id


def leave_covers_session() -> ColumnElement[bool]:
    return and_(
        or_(Leave.course_id.is_(None), Leave.course_id == ClassSession.course_id),
        ClassSession.held_on.between(Leave.first_day, Leave.last_day),
    )
