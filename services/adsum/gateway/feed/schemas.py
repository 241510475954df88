from datetime import datetime
from uuid import UUID

from pydantic import AliasChoices, Field

from adsum.gateway.attendance.rules import Source, Status
from adsum.gateway.feed.tables import EventType
from adsum.gateway.kit.fields import Reply


class EventData(Reply):
    """`student_id`, `previous`, `status` and `source` are null in a session's events."""

    course_id: UUID
    session_id: UUID
    changed_by: str
    student_id: str | None = Field(description="Null once the student has been deleted.")
    previous: Status | None
    status: Status | None = Field(description="Null if the record was deleted.")
    source: Source | None


class EventReply(Reply):
    """An item of the feed, and the body of a webhook."""

    id: UUID
    position: int = Field(description="Of two events about one record, the higher is the newer.")
    type: EventType
    timestamp: datetime = Field(validation_alias=AliasChoices("happened_at", "timestamp"))
    data: EventData


class FeedReply(Reply):
    items: list[EventReply]
    cursor: str = Field(description="Keep it, and pass it as `cursor` next time. Never null.")
    more: bool = Field(description="Whether to ask again at once.")
