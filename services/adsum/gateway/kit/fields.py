"""The field types and base classes of the API's schemas."""

import zoneinfo
from datetime import date
from functools import cache
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

# Control characters are refused: Postgres cannot store NUL, and the rest break headers and files.
_ONE_LINE = r"^[^\x00-\x1f\x7f]*$"
_LINES = r"^[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f]*$"
YEARS = range(2000, 2100)


def _known_zone(name: str) -> str:
    if name.lower() not in _zones():
        raise ValueError(f"{name!r} is not an IANA time zone, such as Europe/London")
    return _zones()[name.lower()]


@cache
def _zones() -> dict[str, str]:
    # `localtime` would follow the server's own zone.
    return {name.lower(): name for name in zoneinfo.available_timezones() - {"localtime"}}


def _addressable(student_id: str) -> str:
    if student_id in (".", ".."):
        raise ValueError("dots alone are no id, as they cannot stand in a URL")
    return student_id


def in_range(day: date) -> date:
    if day.year not in YEARS:
        raise ValueError(f"the year must lie between {YEARS[0]} and {YEARS[-1]}")
    return day


def _text(longest: int, shortest: int = 1, pattern: str = _ONE_LINE) -> StringConstraints:
    return StringConstraints(
        strip_whitespace=True, min_length=shortest, max_length=longest, pattern=pattern
    )


Name = Annotated[str, _text(200)]
Note = Annotated[str, _text(2000, 0, _LINES)]
StudentId = Annotated[
    str,
    _text(100),
    AfterValidator(_addressable),
    Field(description="The institution's own id, as text."),
]
Email = Annotated[str, _text(254, 3, r"^[^\s@\x00-\x1f\x7f]+@[^\s@\x00-\x1f\x7f]+$")]
TimeZone = Annotated[str, AfterValidator(_known_zone), Field(examples=["Europe/London"])]
Day = Annotated[date, AfterValidator(in_range)]
Minutes = Annotated[int, Field(ge=0, le=24 * 60)]


def unchanged() -> Any:
    """The default of a PATCH field, which may be left out but is null only if its type says so."""
    return Field(default_factory=lambda: None)


class Body(BaseModel):
    # A misspelt field must not be dropped in silence.
    model_config = ConfigDict(extra="forbid")

    def apply_to(self, row: object, *, patch: bool = False) -> None:
        for name, value in self.model_dump(exclude_unset=patch).items():
            setattr(row, name, value)


class DayRange(Body):
    first_day: Day
    last_day: Day = Field(description="Included.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last_day < self.first_day:
            raise ValueError("last_day is before first_day")
        return self


class Reply(BaseModel):
    model_config = ConfigDict(
        from_attributes=True, json_schema_serialization_defaults_required=True
    )
