from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from adsum.gateway.kit.database import Created, Id, Table, belongs_to
from adsum.gateway.templates.tables import Pose


class Selfie(Table):
    """Waits for a teacher. It is kept apart from the templates, so nothing can match against it."""

    __tablename__ = "selfies"
    __table_args__ = (UniqueConstraint("student_pk", "pose"),)

    id: Mapped[Id]
    student_pk: Mapped[int] = belongs_to("students", index=False)
    pose: Mapped[Pose]
    # As `vision.quality.turn` gives it.
    turn: Mapped[float]
    # Encrypted, as a template's is.
    crop: Mapped[bytes]
    created_at: Mapped[Created]
