from datetime import datetime
from enum import StrEnum
from typing import Annotated
from uuid import UUID

from pydantic import Field, StringConstraints

from adsum.gateway.kit.fields import Body, Reply
from adsum.gateway.webhooks.addresses import OutboundUrl

Acronym = Annotated[str, StringConstraints(pattern=r"^[^\s\x00-\x1f\x7f]{1,4}$")]


class Acronyms(Body):
    """As the activity's status set spells them. Moodle translates these."""

    present: Acronym = "P"
    late: Acronym = "L"
    excused: Acronym = "E"
    absent: Acronym = "A"


class MoodleLinkBody(Body):
    activity_url: OutboundUrl = Field(
        examples=["https://moodle.example.edu/mod/attendance/view.php?id=42"]
    )
    token: str = Field(pattern=r"^[A-Za-z0-9]{16,128}$", description="A web service token.")
    acronyms: Acronyms = Acronyms()


class PushReply(Reply):
    session_id: UUID
    waiting: bool
    sent_at: datetime | None
    problem: str | None
    unmatched: list[str] = Field(description="The students who were not found in Moodle.")


class MoodleLinkReply(Reply):
    activity_url: str
    acronyms: Acronyms
    sessions: list[PushReply]


class UserField(StrEnum):
    IDNUMBER = "idnumber"
    USERNAME = "username"
    EMAIL = "email"
