"""Students by sessions."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from sqlalchemy import String, cast, exists, select

from adsum.gateway.attendance.rules import BY_DEFAULT, Source, Status
from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.tables import Course, Section
from adsum.gateway.kit.bulk import among
from adsum.gateway.kit.database import in_batches, now
from adsum.gateway.kit.paging import Page, Paging
from adsum.gateway.kit.spreadsheets import Cell
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.reports.schemas import Grid, GridRow, Tally
from adsum.gateway.reports.service import sessions_of, student_tallies
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.service import members
from adsum.gateway.roster.tables import Membership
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
    statuses = _statuses(work, course, sessions, students)
    return [
        GridRow(**dict(tally), statuses=statuses[student])
        for student, tally in student_tallies(work, course, students).items()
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


def _statuses(
    work: Work, course: Course, sessions: list[ClassSession], students: list[int]
) -> dict[int, list[Status | None]]:
    # Ids are compared as the database prints them: making a UUID of each costs most of the time.
    as_text = cast(ClassSession.id, String)
    in_course = ClassSession.course_id == course.id
    place = {session.id: index for index, session in enumerate(sessions)}
    places = {
        text: place[session_id]
        for text, session_id in work.db.execute(select(as_text, ClassSession.id).where(in_course))
        if session_id in place
    }
    expected = (
        select(Membership.student_pk, as_text)
        .join(ClassSession, membership_covers_session())
        .where(in_course, among(work.db, Membership.student_pk, students))
    )
    recorded = (
        select(Record.student_pk, as_text, Record.status, Record.source.in_(BY_DEFAULT))
        .join(ClassSession, ClassSession.id == Record.session_id)
        .where(in_course, among(work.db, Record.student_pk, students))
    )
    statuses: dict[int, list[Status | None]] = {each: [None] * len(sessions) for each in students}
    for student, session in work.db.execute(expected).all():
        if session in places:
            statuses[student][places[session]] = Status.UNCONFIRMED
    for student, session, status, by_default in work.db.execute(recorded).all():
        if session in places and (statuses[student][places[session]] or not by_default):
            statuses[student][places[session]] = status
    return statuses
