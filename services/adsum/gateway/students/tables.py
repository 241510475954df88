from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Created, Serial, Table, belongs_to


class Student(Table):
    """Other tables refer to `id` as `student_pk`; `student_id` is always the institution's own."""

    __tablename__ = "students"
    # The log of changes outlives a student, so their number must never be given to another.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Serial]
    student_id: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    email: Mapped[str | None]
    consents: Mapped[bool] = mapped_column(default=False)


class Consent(Table):
    """One giving or withdrawal of consent."""

    __tablename__ = "consents"

    id: Mapped[Serial]
    student_pk: Mapped[int] = belongs_to("students")
    granted: Mapped[bool]
    notice_version: Mapped[int]
    # Otherwise staff recorded it for them.
    by_student: Mapped[bool]
    recorded_by: Mapped[str]
    recorded_at: Mapped[Created]
