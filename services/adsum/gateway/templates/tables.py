from uuid import UUID

from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Created, Id, Table, belongs_to


class Template(Table):
    """A portrait, or a face that a teacher named. The crop and the embedding are encrypted."""

    __tablename__ = "templates"

    id: Mapped[Id]
    student_pk: Mapped[int] = belongs_to("students")
    # Null for a portrait.
    face_id: Mapped[UUID | None] = belongs_to("faces", unique=True, index=False)
    # Of a portrait's file, so that one sent twice counts once.
    digest: Mapped[str | None]
    # Kept so that another model can embed it again.
    crop: Mapped[bytes] = mapped_column(deferred=True)
    embedding: Mapped[bytes] = mapped_column(deferred=True)
    model_id: Mapped[str]
    created_at: Mapped[Created]
