from datetime import date, datetime
from typing import Annotated, Self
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


Column = Annotated[
    str | None,
    Field(max_length=200, description="A column's header, or its number from 1. Empty: none."),
]


class ReadOptions(Body):
    """What to tell the reader where it cannot work a file out."""

    student_id: Column = None
    name: Column = None
    first_name: Column = None
    last_name: Column = None
    email: Column = None
    section: Column = None
    no_header: bool = Field(False, description="The first row is a student. Map columns by number.")
    part: list[str] = Field(
        [], max_length=100, description="A workbook's sheet, or one or more OneRoster classes."
    )
    encoding: str | None = Field(None, pattern=r"^[A-Za-z0-9_-]{1,20}$", examples=["cp1250"])


class ImportOptions(ReadOptions):
    dry_run: bool = Field(False, description="Say what would change, and change nothing.")
    replace: bool = Field(False, description="Take those who are not listed off the roster.")


class Remark(Reply):
    line: int = Field(description="Of the file, from 1. 0 if it is about no one line.")
    reason: str


class ImportReply(Reply):
    dry_run: bool = Field(description="If true, this is what would change, and nothing has.")
    added: list[str] = Field(description="The ids of the students who joined the course.")
    changed: list[str] = Field(description="Those whose id, name, email or sections changed.")
    removed: list[str] = Field(description="Those who left it. Empty without `replace`.")
    unchanged: int
    skipped: list[Remark] = Field(description="Rows that were not imported.")
    notes: list[Remark] = Field(description="What to check in rows that were.")
    format: str | None = Field(examples=["canvas", "oneroster", "table"])
    headers: list[str] = Field(description="All of the file's columns, in order.")
    columns: dict[str, str] = Field(description="The column that each field was read from.")
