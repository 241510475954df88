from enum import StrEnum
from uuid import UUID

from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Created, Id, Table, belongs_to


class Pose(StrEnum):
    FRONT = "front"
    LEFT = "left"
    RIGHT = "right"


class Template(Table):
    """A portrait, or a face that a teacher named. The crop and the embedding are encrypted."""

    __tablename__ = "templates"

    id: Mapped[Id]
    student_pk: Mapped[int] = belongs_to("students")
    # Null for a portrait.
    face_id: Mapped[UUID | None] = belongs_to("faces", unique=True, index=False)
    # Set for an approved selfie.
    pose: Mapped[Pose | None]
    # Of a portrait's file, so that one sent twice counts once.
    digest: Mapped[str | None]
    # Kept so that another model can embed it again.
    crop: Mapped[bytes] = mapped_column(deferred=True)
    embedding: Mapped[bytes] = mapped_column(deferred=True)
    model_id: Mapped[str]
    created_at: Mapped[Created]
