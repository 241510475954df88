from datetime import date, time
from uuid import UUID

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Id, Table, belongs_to


class Timetable(Table):
    __tablename__ = "timetables"

    id: Mapped[Id]
    course_id: Mapped[UUID] = belongs_to("courses")
    section_id: Mapped[UUID | None] = belongs_to("sections", "NO ACTION")
    title: Mapped[str | None]
    weekdays: Mapped[list[str]] = mapped_column(JSON)
    start_time: Mapped[time]
    minutes: Mapped[int]
    first_day: Mapped[date]
    last_day: Mapped[date]
    every_weeks: Mapped[int]
    # The ISO dates of sessions that were deleted, and must not come back.
    skipped_days: Mapped[list[str]] = mapped_column(JSON, default=list)


class Holiday(Table):
    __tablename__ = "holidays"

    id: Mapped[Id]
    # Null for the whole institution.
    course_id: Mapped[UUID | None] = belongs_to("courses")
    name: Mapped[str]
    first_day: Mapped[date]
    last_day: Mapped[date]
