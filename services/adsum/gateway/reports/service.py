"""Rates count only the closed sessions that a student was expected at."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.work import Work
from adsum.gateway.reports.counts import counts_by_session, counts_by_student
from adsum.gateway.reports.schemas import CourseReport, SessionTally, StudentTally
from adsum.gateway.roster.service import members
from adsum.gateway.sessions.schemas import SessionReply
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.students.tables import Student


def course_report(work: Work, course: Course) -> CourseReport:
    counts = counts_by_session(work, course)
    sessions = [
        SessionTally(session=SessionReply.model_validate(session), **counts[session.id])
        for session in sessions_of(work, course, ClassSession.state == State.CLOSED)
    ]
    return CourseReport(students=list(student_tallies(work, course).values()), sessions=sessions)


def student_tallies(work: Work, course: Course) -> dict[int, StudentTally]:
    """By `Student.id`, in order of `student_id`."""
    counts = counts_by_student(work, course)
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
