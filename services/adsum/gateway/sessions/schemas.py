from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from adsum.gateway.kit.fields import Body, Minutes, Name, Reply, in_range, unchanged
from adsum.gateway.sessions.tables import State


def _written_out(value: object) -> object:
    # Pydantic would read a bare date as midnight, and 20270104 as seconds since 1970.
    if not isinstance(value, datetime) and ":" not in str(value):
        raise ValueError("give a date and a time, such as 2027-01-04T09:00")
    return value


Start = Annotated[
    datetime,
    BeforeValidator(_written_out),
    AfterValidator(in_range),
    Field(description="Without an offset, it is the course's local time."),
]


class SessionCreate(Body):
    starts_at: Start
    minutes: Minutes = 60
    title: Name | None = None
    section_id: UUID | None = Field(None, description="Null: the whole course meets.")


class SessionUpdate(Body):
    starts_at: Start = unchanged()
    minutes: Minutes = unchanged()
    title: Name | None = unchanged()
    section_id: UUID | None = unchanged()


class SessionReply(Reply):
    id: UUID
    course_id: UUID
    section_id: UUID | None
    timetable_id: UUID | None
    title: str | None
    starts_at: datetime = Field(
        validation_alias=AliasChoices("local_start", "starts_at"),
        description="In the course's time zone, with its offset.",
    )
    minutes: int
    state: State
    claims_until: datetime | None = Field(description="The end of its claiming round.")
