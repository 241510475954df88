from pydantic import Field, computed_field

from adsum.gateway.attendance.rules import Status
from adsum.gateway.kit.fields import Body, Reply
from adsum.gateway.kit.paging import Page
from adsum.gateway.sessions.schemas import SessionReply


class Weights(Body):
    """What a session is worth, where present is 1 and absent 0."""

    late: float = Field(1, ge=0, le=1)
    excused: float | None = Field(None, ge=0, le=1, description="Null: it does not count at all.")


class Tally(Reply):
    present: int = 0
    late: int = 0
    excused: int = 0
    absent: int = 0

    @computed_field(description="% attended, late or not, of the sessions not excused.")  # type: ignore[prop-decorator]
    @property
    def rate(self) -> float | None:
        owed = self.present + self.late + self.absent
        return round(100 * (self.present + self.late) / owed, 1) if owed else None


class StudentTally(Tally):
    student_id: str
    name: str
    email: str | None
    grade: float | None = Field(description="Out of 100, by the course's weights.")
    former: bool = Field(description="No longer on the roster.")


class SessionTally(Tally):
    session: SessionReply


class CourseReport(Reply):
    overall: Tally
    students: list[StudentTally] = Field(description="Former students too.")
    sessions: list[SessionTally] = Field(description="The closed ones in order of time: the trend.")


class GridRow(StudentTally):
    statuses: list[Status | None] = Field(
        description="One for each of `sessions`. Null where the student was not expected."
    )


class Grid(Page[GridRow]):
    sessions: list[SessionReply]
