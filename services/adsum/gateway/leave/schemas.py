from datetime import date
from uuid import UUID

from pydantic import Field

from adsum.gateway.kit.fields import DayRange, Note, Reply


class LeaveBody(DayRange):
    course_id: UUID | None = Field(None, description="Null: all of the student's courses.")
    reason: Note = ""


class LeaveReply(Reply):
    id: UUID
    student_id: str
    course_id: UUID | None
    first_day: date
    last_day: date
    reason: str
