"""Students by sessions, as the rows of a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from sqlalchemy import exists, select

from adsum.gateway.attendance.rules import BY_DEFAULT, Source, Status
from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.tables import Course, Section
from adsum.gateway.kit.database import in_batches, now
from adsum.gateway.kit.spreadsheets import Cell
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.reports.counts import was_expected
from adsum.gateway.reports.schemas import Tally
from adsum.gateway.reports.service import sessions_of, student_tallies
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession, State

_TOTALS = [*Tally.model_fields, "rate"]
_STUDENTS_AT_ONCE = 200


def grid_rows(runtime: Runtime, course_id: UUID) -> Iterator[list[Cell]]:
    """A cell is empty where the student was not expected.

    No connection is held between batches, so a slow download holds up nobody.
    """
    with runtime.work() as work:
        course = work.db.get_one(Course, course_id)
        sessions = _columns(work, course)
        headings = _headings(work, course, sessions)
        tallies = student_tallies(work, course)
    yield ["student_id", "name", "email", *headings, *_TOTALS]
    for students in in_batches(tallies, _STUDENTS_AT_ONCE):
        with runtime.work() as work:
            statuses = _statuses(work, course_id, students)
        for student in students:
            tally = tallies[student]
            cells = [statuses[student].get(session.id) for session in sessions]
            totals = [getattr(tally, name) for name in _TOTALS]
            yield [tally.student_id, tally.name, tally.email, *cells, *totals]


def _columns(work: Work, course: Course) -> list[ClassSession]:
    """Every session but the cancelled, and those that a timetable has only planned so far."""
    begun = (
        ClassSession.timetable_id.is_(None)
        | (ClassSession.starts_at <= now())
        | exists().where(Record.session_id == ClassSession.id, Record.source != Source.LEAVE)
    )
    return list(sessions_of(work, course, ClassSession.state != State.CANCELLED, begun))


def _headings(work: Work, course: Course, sessions: list[ClassSession]) -> list[str]:
    rows = work.db.scalars(select(Section).filter_by(course_id=course.id))
    sections: dict[UUID | None, str] = {section.id: section.name for section in rows}
    headings: list[str] = []
    repeats: defaultdict[str, int] = defaultdict(int)
    for session in sessions:
        parts = (
            f"{session.local_start:%Y-%m-%d %H:%M}",
            sections.get(session.section_id),
            session.title,
        )
        heading = " ".join(filter(None, parts))
        repeats[heading] += 1
        headings.append(heading if repeats[heading] == 1 else f"{heading} ({repeats[heading]})")
    return headings


def _statuses(work: Work, course_id: UUID, students: list[int]) -> dict[int, dict[UUID, str]]:
    statuses: dict[int, dict[UUID, str]] = {student: {} for student in students}
    in_course = ClassSession.course_id == course_id
    expected = (
        select(Membership.student_pk, ClassSession.id)
        .join(ClassSession, membership_covers_session())
        .where(in_course, Membership.student_pk.in_(students))
    )
    for student, session_id in work.db.execute(expected):
        statuses[student][session_id] = Status.UNCONFIRMED.value
    recorded = (
        select(Record.student_pk, Record.session_id, Record.status)
        .join(ClassSession, ClassSession.id == Record.session_id)
        .where(in_course, Record.student_pk.in_(students))
        .where(Record.source.not_in(BY_DEFAULT) | was_expected())
    )
    for student, session_id, status in work.db.execute(recorded):
        statuses[student][session_id] = status.value
    return statuses
