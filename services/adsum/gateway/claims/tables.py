from datetime import datetime
from enum import StrEnum
from uuid import UUID

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column, relationship

from adsum.gateway.kit.database import Created, Id, Table, belongs_to
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.tables import Student


class ClaimKind(StrEnum):
    """`claim`: made in a claiming round. `dispute`: made against an absence."""

    CLAIM = "claim"
    DISPUTE = "dispute"


class ClaimState(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DECLINED = "declined"


class Claim(Table):
    """A student has one open at most in a session, whose lock guards it."""

    __tablename__ = "claims"

    id: Mapped[Id]
    session_id: Mapped[UUID] = belongs_to("sessions")
    student_pk: Mapped[int] = belongs_to("students")
    kind: Mapped[ClaimKind]
    state: Mapped[ClaimState] = mapped_column(default=ClaimState.OPEN, index=True)
    # It pointed at a face, which may since have gone with its photo.
    was_there: Mapped[bool]
    photo_id: Mapped[UUID | None] = belongs_to("photos", "SET NULL")
    # Null for a box that the student drew.
    face_id: Mapped[UUID | None] = belongs_to("faces", "SET NULL")
    box: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))
    reason: Mapped[str]
    answer: Mapped[str] = mapped_column(default="")
    created_at: Mapped[Created]
    decided_by: Mapped[str | None]
    decided_at: Mapped[datetime | None]

    session: Mapped[ClassSession] = relationship()
    student: Mapped[Student] = relationship()

    @property
    def course_id(self) -> UUID:
        return self.session.course_id
