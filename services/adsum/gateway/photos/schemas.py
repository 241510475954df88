from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import Field

from adsum.gateway.kit.fields import Body, Reply, StudentId
from adsum.vision.matching import Decision


class Flag(StrEnum):
    """A flag informs the teacher, and changes no decision."""

    SEEN_IN_ANOTHER_SESSION = "seen_in_another_session"
    TAKEN_AT_ANOTHER_TIME = "taken_at_another_time"


class FaceReply(Reply):
    id: UUID
    box: list[int] = Field(description="x, y, width and height in the upright photo's pixels.")
    student_id: str | None
    score: float = Field(description="The probability that this is that student; 0 if unknown.")
    decision: Decision
    reviewed: bool = Field(description="A person has named or cleared it.")


class PhotoSummary(Reply):
    id: UUID
    session_id: UUID
    width: int
    height: int
    taken_at: datetime | None
    created_at: datetime
    model_id: str


class PhotoReply(PhotoSummary):
    flags: list[Flag]
    faces: list[FaceReply]


class NameBody(Body):
    student_id: StudentId | None = Field(description="Null: this is none of the students.")
