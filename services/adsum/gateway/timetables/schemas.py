from datetime import date, time
from enum import StrEnum
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from adsum.gateway.kit.fields import DayRange, Minutes, Name, Reply

MAX_DAYS = 2 * 366


class Weekday(StrEnum):
    MONDAY = "monday"
    TUESDAY = "tuesday"
    WEDNESDAY = "wednesday"
    THURSDAY = "thursday"
    FRIDAY = "friday"
    SATURDAY = "saturday"
    SUNDAY = "sunday"


class TimetableBody(DayRange):
    weekdays: list[Weekday] = Field(min_length=1, max_length=7)
    start_time: time = Field(
        description="On the clock of the course's time zone, with no offset.",
        examples=["09:00"],
        json_schema_extra={"format": "partial-time"},
    )
    minutes: Minutes = 60
    every_weeks: int = Field(1, ge=1, le=8, description="Counted from the week of `first_day`.")
    title: Name | None = None
    section_id: UUID | None = None

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.start_time.tzinfo:
            raise ValueError("start_time is in the course's time zone, and takes no offset")
        if (self.last_day - self.first_day).days > MAX_DAYS:
            raise ValueError("a timetable spans two years at most")
        return self


class TimetableReply(Reply):
    id: UUID
    course_id: UUID
    section_id: UUID | None
    title: str | None
    weekdays: list[Weekday]
    start_time: time = Field(json_schema_extra={"format": "partial-time"})
    minutes: int
    first_day: date
    last_day: date
    every_weeks: int


class HolidayBody(DayRange):
    name: Name
    course_id: UUID | None = Field(None, description="Null: every course.")


class HolidayReply(Reply):
    id: UUID
    course_id: UUID | None
    name: str
    first_day: date
    last_day: date
