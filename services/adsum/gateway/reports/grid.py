"""Students by sessions."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from sqlalchemy import exists, select

from adsum.gateway.attendance.rules import Source, Status
from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.tables import Course, Section
from adsum.gateway.kit.database import in_batches, now
from adsum.gateway.kit.paging import Page, Paging
from adsum.gateway.kit.spreadsheets import Cell
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.reports.counts import read_registers
from adsum.gateway.reports.schemas import Grid, GridRow, Tally
from adsum.gateway.reports.service import sessions_of, student_tallies
from adsum.gateway.roster.service import members
from adsum.gateway.sessions.schemas import SessionReply
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.students.tables import Student

_TOTALS = [*Tally.model_fields, "rate"]
_STUDENTS_AT_ONCE = 200


def grid_page(work: Work, course: Course, paging: Paging) -> Grid:
    sessions = _columns(work, course)
    everyone = members(course, former_too=True)
    page: Page[int] = paging.page(work.db, everyone, [Student.student_id], lambda row: row.id)
    return Grid(
        sessions=[SessionReply.model_validate(session) for session in sessions],
        items=_rows(work, course, sessions, page.items),
        next=page.next,
    )


def grid_rows(runtime: Runtime, course_id: UUID) -> Iterator[list[Cell]]:
    """A cell is empty where the student was not expected.

    No connection is held between batches, so a slow download holds up nobody.
    """
    with runtime.work() as work:
        course = work.db.get_one(Course, course_id)
        sessions = _columns(work, course)
        headings = _headings(work, course, sessions)
        everyone = members(course, former_too=True).order_by(Student.student_id)
        students = work.db.scalars(everyone.with_only_columns(Student.id)).all()
    yield ["student_id", "name", "email", *headings, *_TOTALS]
    for batch in in_batches(students, _STUDENTS_AT_ONCE):
        with runtime.work() as work:
            rows = _rows(work, course, sessions, batch)
        for row in rows:
            totals = [getattr(row, name) for name in _TOTALS]
            yield [row.student_id, row.name, row.email, *row.statuses, *totals]


def _rows(
    work: Work, course: Course, sessions: list[ClassSession], students: list[int]
) -> list[GridRow]:
    registers = read_registers(work, course, students)
    statuses: dict[int, list[Status | None]] = {each: [None] * len(sessions) for each in students}
    for column, session in enumerate(sessions):
        register = registers[session.id]
        for status, own in [(Status.UNCONFIRMED, register.expected), *register.by_status.items()]:
            for student in own:
                statuses[student][column] = status
    return [
        GridRow(**dict(tally), statuses=statuses[student])
        for student, tally in student_tallies(work, course, registers, students).items()
    ]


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
