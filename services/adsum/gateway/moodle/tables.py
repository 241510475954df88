from datetime import datetime
from uuid import UUID

from sqlalchemy import JSON, BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Table, belongs_to


class MoodleLink(Table):
    __tablename__ = "moodle_links"

    course_id: Mapped[UUID] = belongs_to("courses", primary_key=True, index=False)
    site: Mapped[str]
    # The `id` in the activity's address.
    module_id: Mapped[int] = mapped_column(BigInteger)
    token: Mapped[bytes]
    # By status.
    acronyms: Mapped[dict[str, str]] = mapped_column(JSON)
    # One job at a time sends a course, or two could each make the same session.
    busy_until: Mapped[datetime | None]

    @property
    def activity_url(self) -> str:
        return f"{self.site}/mod/attendance/view.php?id={self.module_id}"

    @property
    def token_place(self) -> str:
        return f"moodle token/{self.course_id}"


class MoodlePush(Table):
    """How one session stands in Moodle. It outlives the session, to take that out of Moodle."""

    __tablename__ = "moodle_pushes"

    session_id: Mapped[UUID] = mapped_column(primary_key=True)
    course_id: Mapped[UUID] = mapped_column(
        ForeignKey("moodle_links.course_id", ondelete="CASCADE"), index=True
    )
    # Counts changes, so that one made during a push is not taken as sent.
    wanted: Mapped[int] = mapped_column(default=0)
    sent: Mapped[int] = mapped_column(default=0)
    moodle_id: Mapped[int | None] = mapped_column(BigInteger)
    made_here: Mapped[bool] = mapped_column(default=False)
    sent_at: Mapped[datetime | None]
    problem: Mapped[str | None]
    # The `Student.id`s that Moodle's course does not have.
    unmatched: Mapped[list[int]] = mapped_column(JSON, default=list)
