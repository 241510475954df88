"""Rates count only the closed sessions that a student was expected at."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import InstrumentedAttribute

from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.work import Work
from adsum.gateway.reports.schemas import CourseReport, SessionTally, StudentTally
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.service import members
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.schemas import SessionReply
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.students.tables import Student


def course_report(work: Work, course: Course) -> CourseReport:
    counts = _counts(work, course, Record.session_id)
    sessions = [
        SessionTally(session=SessionReply.model_validate(session), **counts[session.id])
        for session in sessions_of(work, course, ClassSession.state == State.CLOSED)
    ]
    return CourseReport(students=list(student_tallies(work, course).values()), sessions=sessions)


def student_tallies(work: Work, course: Course) -> dict[int, StudentTally]:
    """By `Student.id`, in order of `student_id`."""
    counts = _counts(work, course, Record.student_pk)
    return {
        student.id: StudentTally(
            student_id=student.student_id,
            name=student.name,
            email=student.email,
            **counts[student.id],
        )
        for student in work.db.scalars(
            members(course, former_too=True).order_by(Student.student_id)
        )
    }


def sessions_of(work: Work, course: Course, *where: ColumnElement[bool]) -> Sequence[ClassSession]:
    sessions = select(ClassSession).filter_by(course_id=course.id).where(*where)
    return work.db.scalars(sessions.order_by(ClassSession.starts_at, ClassSession.id)).all()


def was_expected() -> ColumnElement[bool]:
    """For a query of records joined to their sessions."""
    return exists().where(Membership.student_pk == Record.student_pk, membership_covers_session())


def _counts(
    work: Work, course: Course, key: InstrumentedAttribute[Any]
) -> defaultdict[Any, dict[str, int]]:
    rows = work.db.execute(
        select(key, Record.status, func.count())
        .join(ClassSession, ClassSession.id == Record.session_id)
        .where(
            ClassSession.course_id == course.id, ClassSession.state == State.CLOSED, was_expected()
        )
        .group_by(key, Record.status)
    )
    counts: defaultdict[Any, dict[str, int]] = defaultdict(dict)
    for owner, status, count in rows:
        counts[owner][status.value] = count
    return counts
