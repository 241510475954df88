from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field, StringConstraints

from adsum.gateway.kit.fields import Body, Reply


class NoticeBody(Body):
    text: Annotated[
        str, StringConstraints(strip_whitespace=True, max_length=50_000, pattern=r"^[^\x00]+$")
    ] = Field(description="Plain text, with a blank line between paragraphs.")
    needs_new_consent: bool = Field(
        description="True: nobody is matched until they agree to this version. False: consent "
        "stands, as after a correction of wording."
    )
    replaces: int | None = Field(
        None, description="The current version. Needed to ask again with the same text."
    )


class NoticeReply(Reply):
    version: int
    text: str
    needs_new_consent: bool
    published_at: datetime


class Retention(Reply):
    photo_days: int = Field(description="A class photo, from its upload.")
    template_days: int = Field(description="Crops and templates, from the student's last class.")
    selfie_days: int = Field(description="A selfie that no teacher has approved.")
    renewal_days: int = Field(description="Crops and templates, from a notice not agreed to.")
    dispute_days: int = Field(description="The time to dispute an absence.")


class CurrentNotice(NoticeReply):
    retention: Retention


class ConsentState(StrEnum):
    """`outdated`: given to an earlier notice, and a later one asks for it again."""

    NONE = "none"
    GRANTED = "granted"
    OUTDATED = "outdated"
    WITHDRAWN = "withdrawn"


class OwnConsentBody(Body):
    granted: bool
    notice_version: int | None = Field(None, description="The one read. Needed to give consent.")


class ConsentEntry(Reply):
    granted: bool
    notice_version: int
    by_student: bool = Field(description="False: staff recorded it, as from a signed form.")
    recorded_at: datetime


class ConsentStanding(Reply):
    state: ConsentState
    granted: bool
    history: list[ConsentEntry] = Field(description="Oldest first.")
