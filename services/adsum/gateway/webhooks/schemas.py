from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, Field

from adsum.gateway.feed.schemas import EventReply
from adsum.gateway.feed.tables import EventType
from adsum.gateway.kit.fields import Body, Note, Reply, in_range, unchanged
from adsum.gateway.webhooks.addresses import OutboundUrl
from adsum.gateway.webhooks.tables import DeliveryState

Types = Annotated[list[EventType], Field(min_length=1, max_length=len(EventType))]


class WebhookCreate(Body):
    url: OutboundUrl
    description: Note = ""
    types: Types = Field(list(EventType))
    course_id: UUID | None = Field(None, description="Null: every course.")
    enabled: bool = True


class WebhookUpdate(Body):
    url: OutboundUrl = unchanged()
    description: Note = unchanged()
    types: Types = unchanged()
    enabled: bool = unchanged()


class WebhookReply(Reply):
    id: UUID
    url: str
    description: str
    types: list[EventType]
    course_id: UUID | None
    enabled: bool
    failures: int = Field(description="Attempts in a row that found the receiver down.")
    created_at: datetime


class WebhookWithSecret(WebhookReply):
    secret: str = Field(description="Shown only this once.")


class Outcome(Reply):
    status: int | None = Field(description="The receiver's; null if it gave none.")
    problem: str | None = Field(description="Null on success.")


class AttemptReply(Outcome):
    attempted_at: datetime


class DeliveryReply(Reply):
    id: UUID
    state: DeliveryState
    queued_at: datetime
    next_attempt_at: datetime | None
    event: EventReply
    attempts: list[AttemptReply]


class ReplayBody(Body):
    since: Annotated[AwareDatetime, AfterValidator(in_range)] | None = Field(
        None, description="Send every event from then on again. Null: those not yet delivered."
    )


class ReplayReply(Reply):
    queued: int
