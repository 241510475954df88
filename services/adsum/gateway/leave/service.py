from collections import defaultdict

from sqlalchemy import ColumnElement, select, union

from adsum.gateway.attendance.register import settle
from adsum.gateway.attendance.rules import Source
from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.scope import check_manages
from adsum.gateway.kit.database import lock_all
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.schemas import LeaveBody
from adsum.gateway.leave.tables import Leave, leave_covers_session
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession


def set_leave(work: Work, leave: Leave, body: LeaveBody) -> Leave:
    check_manages(work, body.course_id)
    body.apply_to(leave)
    _apply_to_student(work, work.add(leave).student_pk)
    return leave


def delete_leave(work: Work, leave: Leave) -> None:
    work.db.delete(leave)
    _apply_to_student(work, leave.student_pk)


def apply_leave(work: Work, sessions: ColumnElement[bool]) -> None:
    """Bring these sessions' registers in step with leave, after either or a roster has changed."""
    on_leave = (
        select(ClassSession.id, Membership.student_pk)
        .join(Membership, membership_covers_session())
        .join(Leave, (Leave.student_pk == Membership.student_pk) & leave_covers_session())
        .where(sessions)
    )
    excused = (
        select(ClassSession.id, Record.student_pk)
        .join(Record, Record.session_id == ClassSession.id)
        .where(sessions, Record.source == Source.LEAVE)
    )
    work.db.flush()
    students = defaultdict(set)
    for session_id, student_pk in work.db.execute(union(on_leave, excused)):
        students[session_id].add(student_pk)
    if students:
        for session in lock_all(work.db, ClassSession, ClassSession.id.in_(students)):
            settle(work, session, students[session.id])


def _apply_to_student(work: Work, student_pk: int) -> None:
    courses = work.db.scalars(select(Membership.course_id).filter_by(student_pk=student_pk)).all()
    apply_leave(work, ClassSession.course_id.in_(courses))
