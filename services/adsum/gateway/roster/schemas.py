from datetime import date, datetime
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from adsum.gateway.kit.fields import Body, Day, Reply
from adsum.gateway.students.schemas import StudentCreate, StudentReply


class MembershipBody(Body):
    section_id: UUID | None = None
    added_on: Day | None = Field(
        None, description="Their first day. Null: every session that is not closed yet."
    )
    dropped_on: Day | None = Field(None, description="The first day that no longer counts.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.added_on and self.dropped_on and self.dropped_on < self.added_on:
            raise ValueError("dropped_on is before added_on")
        return self


class MemberCreate(StudentCreate, MembershipBody):
    """The name and email are used only if the student is new."""


class MembershipReply(Reply):
    id: UUID
    student_id: str
    section_id: UUID | None
    added_on: date | None
    dropped_on: date | None
    removed_at: datetime | None


class MemberReply(StudentReply):
    has_portrait: bool


class SkippedRow(Reply):
    line: int
    reason: str


class ImportReply(Reply):
    added: list[str] = Field(description="The ids of the students who joined the course.")
    changed: list[str] = Field(description="Those whose name, email or sections changed.")
    unchanged: int
    skipped: list[SkippedRow]
