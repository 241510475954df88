from datetime import datetime
from uuid import UUID

from pydantic import Field

from adsum.gateway.kit.fields import Reply


class TemplateReply(Reply):
    id: UUID
    face_id: UUID | None = Field(
        description="The named face that it came from; null for a portrait."
    )
    created_at: datetime


class Portrayed(Reply):
    student_id: str
    name: str
    portrait_url: str | None


class Lookalike(Reply):
    students: list[Portrayed] = Field(description="Two.")
    score: float = Field(description="The probability that they have one face; twins do.")


class LookalikesReply(Reply):
    items: list[Lookalike]


class PortraitOutcome(Reply):
    file: str
    student_id: str | None
    problem: str | None = Field(description="Why it was not enrolled; null if it was.")


class PortraitsReply(Reply):
    enrolled: int
    refused: int
    files: list[PortraitOutcome]
