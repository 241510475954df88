from uuid import UUID

from sqlalchemy.orm import Mapped

from adsum.gateway.kit.database import Table, belongs_to


class Grading(Table):
    """A course with no row has the default weights."""

    __tablename__ = "gradings"

    course_id: Mapped[UUID] = belongs_to("courses", primary_key=True, index=False)
    late: Mapped[float]
    excused: Mapped[float | None]
