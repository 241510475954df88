"""The course report of Canvas Roll Call, for whatever already reads that."""

from collections.abc import Iterator
from datetime import UTC
from uuid import UUID

from sqlalchemy import select

from adsum.gateway.attendance.rules import Status
from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.tables import Course, Section
from adsum.gateway.kit.spreadsheets import Cell
from adsum.gateway.kit.work import Runtime
from adsum.gateway.reports.service import sessions_of
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.identities import identities
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.students.aliases import System

HEADER = (
    "Course ID", "SIS Course ID", "Course Code", "Course Name", "Section Name", "Section ID",
    "SIS Section ID", "Teacher ID", "Teacher Name", "Student ID", "Student Name", "Class Date",
    "Attendance", "Timestamp",
)  # fmt: skip
# Roll Call has no excused, and leaves an unmarked day out of its score.
_MARKED = (Status.PRESENT, Status.LATE, Status.ABSENT)


def roll_call_rows(runtime: Runtime, course_id: UUID) -> Iterator[list[Cell]]:
    """A row for each student expected at each closed session."""
    with runtime.work() as work:
        course = work.db.get_one(Course, course_id)
        students = identities(work, course)
        sessions = sessions_of(work, course, ClassSession.state == State.CLOSED)
    yield [*HEADER]
    of_course = [str(course.id), None, course.code, course.name]
    for session in sessions:
        own = (Record.session_id == ClassSession.id) & (Record.student_pk == Membership.student_pk)
        with runtime.work() as work:
            rows = work.db.execute(
                select(Record.student_pk, Section.name, Section.id, Record.status, Record.marked_at)
                .join_from(Membership, ClassSession, membership_covers_session())
                .join(Record, own)
                .outerjoin(Section, Section.id == Membership.section_id)
                .where(ClassSession.id == session.id)
                .order_by(Section.name.nulls_first())
            )
            records = {row.student_pk: row[1:] for row in rows}
        for student_pk, who in students.items():
            if student_pk not in records:
                continue
            section, section_id, status, marked_at = records[student_pk]
            at = (marked_at or session.first_closed_at or session.starts_at).astimezone(UTC)
            yield [
                *of_course,
                *(section, str(section_id or ""), None, None, None),
                *(who.aliases.get(System.CANVAS, who.student_id), who.name),
                session.held_on.isoformat(),
                status if status in _MARKED else "unmarked",
                f"{at:%Y-%m-%d %H:%M:%S} UTC",
            ]
