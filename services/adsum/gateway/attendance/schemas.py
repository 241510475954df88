from datetime import datetime
from uuid import UUID

from pydantic import Field

from adsum.gateway.attendance.rules import Source, Status
from adsum.gateway.kit.fields import Body, Reply
from adsum.gateway.sessions.tables import State


class MarkBody(Body):
    status: Status


class RecordReply(Reply):
    student_id: str
    name: str
    status: Status
    source: Source


class Warnings(Reply):
    """What a teacher should be told before closing a session."""

    open_suggestions: int = Field(description="Unmarked students who have a suggested face.")
    pending_photos: int = Field(description="Photos and videos that are yet to mark anyone.")


class RegisterReply(Warnings):
    state: State
    records: list[RecordReply]


class ChangeReply(Reply):
    id: int
    session_id: UUID
    student_id: str | None = Field(description="Null once the student has been deleted.")
    previous: Status
    status: Status | None = Field(description="Null if the record was deleted.")
    source: Source | None
    changed_by: str
    changed_at: datetime
    photo_id: UUID | None
    model_id: str | None
