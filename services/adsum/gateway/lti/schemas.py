import re
from datetime import datetime
from typing import Annotated, Any
from urllib.parse import urlsplit
from uuid import UUID

from pydantic import AfterValidator, AliasChoices, AliasPath, Field

from adsum.gateway.kit.fields import Body, Name, Reply, TimeZone, unchanged
from adsum.gateway.webhooks.addresses import OutboundUrl

ORIGIN = r"https?://[a-z0-9.-]+(?::[0-9]+)?"


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _origin(url: str) -> str:
    # It goes into a Content-Security-Policy, where `;`, `,` and `*` mean something.
    if not re.fullmatch(ORIGIN, origin := origin_of(url)):
        raise ValueError("give a site's address, such as https://lms.example.edu")
    return origin


Origins = Annotated[
    list[Annotated[OutboundUrl, AfterValidator(_origin)]],
    Field(max_length=20, description="The LMS's sites, which may show Adsum in a frame."),
]
Deployments = Annotated[
    list[Name], Field(max_length=1000, description="Launches from any other are refused.")
]
Trust = Annotated[
    bool,
    Field(
        description="Take the LMS's `person_sourcedid` as the `student_id`. Say yes only if it is "
        "the institution's id and students cannot edit it."
    ),
]


class PlatformCreate(Body):
    name: Name
    issuer: Name
    client_id: Name
    deployment_ids: Deployments
    authorization_url: OutboundUrl
    token_url: OutboundUrl
    token_audience: Name | None = Field(None, description="Null: `token_url`.")
    jwks_url: OutboundUrl
    origins: Origins = Field([], description="The LMS's sites. Empty: that of `issuer`.")
    timezone: TimeZone = Field(description="Of the courses that its launches make.")
    trust_student_ids: Trust
    enabled: bool = True


class PlatformUpdate(Body):
    name: Name = unchanged()
    deployment_ids: Deployments = unchanged()
    authorization_url: OutboundUrl = unchanged()
    token_url: OutboundUrl = unchanged()
    token_audience: Name | None = unchanged()
    jwks_url: OutboundUrl = unchanged()
    origins: Origins = unchanged()
    timezone: TimeZone = unchanged()
    trust_student_ids: Trust = unchanged()
    enabled: bool = unchanged()


class PlatformReply(Reply):
    id: UUID
    name: str
    issuer: str
    client_id: str
    deployment_ids: list[str]
    authorization_url: str
    token_url: str
    token_audience: str | None
    jwks_url: str
    origins: list[str]
    timezone: str
    trust_student_ids: bool
    enabled: bool


class ToolReply(Reply):
    """What an LMS asks for when Adsum is registered in it."""

    login_url: str
    launch_url: str = Field(description="The redirect URI, and the target link too.")
    jwks_url: str
    canvas_config_url: str
    scopes: list[str]


class KeySet(Reply):
    keys: list[dict[str, Any]] = Field(description="The next key, the one in use, and the last.")


class LinkUpdate(Body):
    sync_roster: bool = unchanged()
    send_grades: bool = unchanged()
    course_id: UUID = unchanged()


class LinkReply(Reply):
    course_id: UUID
    platform_id: UUID
    platform_name: str = Field(
        validation_alias=AliasChoices(AliasPath("platform", "name"), "platform_name")
    )
    title: str = Field(description="The course's name in the LMS.")
    sync_roster: bool
    roster_synced_at: datetime | None
    roster_problem: str | None
    send_grades: bool
    grades_sent_at: datetime | None = Field(description="When the LMS was last up to date.")
    grades_problem: str | None
