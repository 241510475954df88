from collections import Counter
from collections.abc import Sequence

from sqlalchemy import ColumnElement, select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.spreadsheets import Cell
from adsum.gateway.kit.work import Work
from adsum.gateway.reports.counts import (
    Counts,
    Registers,
    read_registers,
    session_counts,
    student_counts,
)
from adsum.gateway.reports.grades import grade, weights_of
from adsum.gateway.reports.schemas import CourseReport, SessionTally, StudentTally, Tally
from adsum.gateway.roster.service import members
from adsum.gateway.sessions.schemas import SessionReply
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.students.tables import Student


def course_report(work: Work, course: Course, below: float | None = None) -> CourseReport:
    registers = read_registers(work, course)
    closed = sessions_of(work, course, ClassSession.state == State.CLOSED)
    counts = {session.id: session_counts(registers[session.id]) for session in closed}
    sessions = [
        SessionTally(session=SessionReply.model_validate(session), **counts[session.id])
        for session in closed
    ]
    overall: Counts = sum(map(Counter, counts.values()), Counter())
    students = _below(student_tallies(work, course, registers), below)
    return CourseReport(overall=Tally(**overall), students=students, sessions=sessions)


def report_rows(work: Work, course: Course, below: float | None) -> list[list[Cell]]:
    columns = ["student_id", "name", "email", *Tally.model_fields, "rate", "grade"]
    students = course_report(work, course, below).students
    return [[*columns], *([getattr(each, name) for name in columns] for each in students)]


def _below(tallies: dict[int, StudentTally], rate: float | None) -> list[StudentTally]:
    """Those on the roster whose rate is under this one, lowest first. With None, everyone."""
    students = list(tallies.values())
    if rate is None:
        return students
    under = (s for s in students if not s.former and s.rate is not None and s.rate < rate)
    return sorted(under, key=lambda student: student.rate or 0)


def student_tallies(
    work: Work, course: Course, registers: Registers, only: Sequence[int] | None = None
) -> dict[int, StudentTally]:
    """By `Student.id`, in order of `student_id`. Former students too."""
    counts, weights = student_counts(registers), weights_of(work, course)
    current, everyone = members(course), members(course, former_too=True)
    if only is not None:
        chosen = Student.id.in_(only)
        current, everyone = current.where(chosen), everyone.where(chosen)
    on_roster = set(work.db.scalars(current.with_only_columns(Student.id)))
    details = everyone.with_only_columns(
        Student.id, Student.student_id, Student.name, Student.email
    )
    return {
        pk: StudentTally(
            student_id=student_id,
            name=name,
            email=email,
            grade=grade(Tally(**counts[pk]), weights),
            former=pk not in on_roster,
            **counts[pk],
        )
        for pk, student_id, name, email in work.db.execute(details.order_by(Student.student_id))
    }


def sessions_of(work: Work, course: Course, *where: ColumnElement[bool]) -> Sequence[ClassSession]:
    sessions = select(ClassSession).filter_by(course_id=course.id).where(*where)
    return work.db.scalars(sessions.order_by(ClassSession.starts_at, ClassSession.id)).all()
