from datetime import datetime
from enum import StrEnum
from uuid import UUID

from sqlalchemy import JSON, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from adsum.gateway.kit.database import Created, Id, Table, belongs_to
from adsum.gateway.sessions.tables import ClassSession
from adsum.vision.matching import Decision


class PhotoState(StrEnum):
    """`pending`: safely stored, and waiting for the inference service."""

    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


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
    state: Mapped[PhotoState] = mapped_column(default=PhotoState.DONE, index=True)
    # Scans of a pending photo that began and came to no end.
    attempts: Mapped[int] = mapped_column(default=0)
    problem: Mapped[str | None]
    model_id: Mapped[str | None]
    blurred: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]
    # The file is gone. The row stays, as records are worked out from it.
    purged_at: Mapped[datetime | None] = mapped_column(index=True)

    session: Mapped[ClassSession] = relationship()

    @property
    def course_id(self) -> UUID:
        return self.session.course_id

    @property
    def purged(self) -> bool:
        return self.purged_at is not None

    @property
    def viewable(self) -> bool:
        return self.state == PhotoState.DONE and not self.purged


class Face(Table):
    """Holds no embedding: a face may be a stranger's, of whom no template is kept."""

    __tablename__ = "faces"

    id: Mapped[Id]
    photo_id: Mapped[UUID] = belongs_to("photos")
    # Its place on the photo's sheet of faces.
    tile: Mapped[int] = mapped_column(default=0)
    # Both are empty once the photo is purged, and a drawn face has no landmarks.
    box: Mapped[list[int]] = mapped_column(JSON)
    landmarks: Mapped[list[list[float]]] = mapped_column(JSON)
    drawn: Mapped[bool] = mapped_column(default=False)
    # A drawn face that was deleted, which an undo may bring back.
    removed: Mapped[bool] = mapped_column(default=False)
    student_pk: Mapped[int | None] = belongs_to("students", "SET NULL")
    decision: Mapped[Decision]
    score: Mapped[float]
    # What the model said, which a person's decision hides and undoing it brings back.
    proposed_pk: Mapped[int | None] = belongs_to("students", "SET NULL")
    proposed_decision: Mapped[Decision]
    proposed_score: Mapped[float]
    decided_at: Mapped[datetime | None]
    # The different people who have given it its present name, or cleared it.
    decided_by: Mapped[list[str]] = mapped_column(JSON, default=list)
    # Named, and not yet a template.
    to_learn: Mapped[bool] = mapped_column(default=False, index=True)

    photo: Mapped[Photo] = relationship()

    @property
    def course_id(self) -> UUID:
        return self.photo.course_id

    def show(self, student_pk: int | None, decision: Decision, score: float) -> None:
        self.student_pk, self.decision, self.score = student_pk, decision, score

    def propose(self, student_pk: int | None, decision: Decision, score: float) -> None:
        self.proposed_pk, self.proposed_decision, self.proposed_score = student_pk, decision, score
