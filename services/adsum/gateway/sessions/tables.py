from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from uuid import UUID

from sqlalchemy import Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import Id, Table, belongs_to, now

# Time to add a student who was in the room and not yet on the roster.
ROSTER_GRACE = timedelta(days=1)


class State(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    CANCELLED = "cancelled"


class ClassSession(Table):
    """Its row is the lock that guards its photos, faces and register."""

    __tablename__ = "sessions"
    __table_args__ = (
        Index(None, "course_id", "starts_at"),
        UniqueConstraint("timetable_id", "timetabled_on"),
    )

    id: Mapped[Id]
    course_id: Mapped[UUID] = belongs_to("courses", index=False)
    section_id: Mapped[UUID | None] = belongs_to("sections", "NO ACTION")
    title: Mapped[str | None]
    starts_at: Mapped[datetime]
    minutes: Mapped[int]
    # The day of `starts_at` in the course's time zone.
    held_on: Mapped[date] = mapped_column(index=True)
    state: Mapped[State] = mapped_column(default=State.OPEN)
    first_closed_at: Mapped[datetime | None]
    # Changes to the roster reach it until then, or until it is first closed.
    roster_until: Mapped[datetime | None]
    # The end of its claiming round.
    claims_until: Mapped[datetime | None]
    timetable_id: Mapped[UUID | None] = belongs_to("timetables", "SET NULL", index=False)
    timetabled_on: Mapped[date | None]
    # Edited by hand, so its timetable leaves it alone.
    edited: Mapped[bool] = mapped_column(default=False)

    course: Mapped[Course] = relationship()

    @property
    def local_start(self) -> datetime:
        return self.starts_at.astimezone(self.course.zone)

    @property
    def ends_at(self) -> datetime:
        return self.starts_at + timedelta(minutes=self.minutes)

    def start_at(self, moment: datetime) -> None:
        if moment.astimezone(UTC) != self.starts_at:
            self.starts_at = moment.astimezone(UTC)
            # One that is entered after the event takes the roster as it then is.
            self.roster_until = max(self.starts_at, now()) + ROSTER_GRACE
