from datetime import datetime
from uuid import UUID

from sqlalchemy import JSON, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from adsum.gateway.kit.database import Created, Id, Table, belongs_to
from adsum.gateway.sessions.tables import ClassSession
from adsum.vision.matching import Decision


class Photo(Table):
    __tablename__ = "photos"
    __table_args__ = (UniqueConstraint("session_id", "digest"),)

    id: Mapped[Id]
    session_id: Mapped[UUID] = belongs_to("sessions", index=False)
    # Of the stripped file, so a change of metadata alone does not make a new photo.
    digest: Mapped[str] = mapped_column(index=True)
    # What sets the stored file upright, and its size once it is.
    mirrored: Mapped[bool]
    turns: Mapped[int]
    width: Mapped[int]
    height: Mapped[int]
    taken_at: Mapped[datetime | None]
    model_id: Mapped[str]
    created_at: Mapped[Created]

    session: Mapped[ClassSession] = relationship()

    @property
    def course_id(self) -> UUID:
        return self.session.course_id


class Face(Table):
    """Holds no embedding: a face may be a stranger's, of whom no template is kept."""

    __tablename__ = "faces"

    id: Mapped[Id]
    photo_id: Mapped[UUID] = belongs_to("photos")
    box: Mapped[list[int]] = mapped_column(JSON)
    landmarks: Mapped[list[list[float]]] = mapped_column(JSON)
    student_pk: Mapped[int | None] = belongs_to("students", "SET NULL")
    decision: Mapped[Decision]
    score: Mapped[float]
    # What the model said, which a person's decision hides and undoing it brings back.
    proposed_pk: Mapped[int | None] = belongs_to("students", "SET NULL")
    proposed_decision: Mapped[Decision]
    proposed_score: Mapped[float]
    decided_by: Mapped[str | None]
    decided_at: Mapped[datetime | None]

    photo: Mapped[Photo] = relationship()

    @property
    def course_id(self) -> UUID:
        return self.photo.course_id

    def show(self, student_pk: int | None, decision: Decision, score: float) -> None:
        self.student_pk, self.decision, self.score = student_pk, decision, score

    def propose(self, student_pk: int | None, decision: Decision, score: float) -> None:
        self.proposed_pk, self.proposed_decision, self.proposed_score = student_pk, decision, score
