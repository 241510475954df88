"""Who is expected at a session."""

from sqlalchemy import ColumnElement, Select, and_, exists, or_, select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.work import Work
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ROSTER_GRACE, ClassSession


def membership_covers_session() -> ColumnElement[bool]:
    """Joins memberships to the sessions that they cover.

    Dates decide where they are given. Otherwise a student joins or leaves every session whose
    roster is not yet fixed, by its closing or by `roster_until`.
    """
    closed, until = ClassSession.first_closed_at, ClassSession.roster_until
    return and_(
        Membership.course_id == ClassSession.course_id,
        or_(ClassSession.section_id.is_(None), Membership.section_id == ClassSession.section_id),
        or_(
            Membership.added_on <= ClassSession.held_on,
            and_(
                Membership.added_on.is_(None),
                closed.is_(None) | (closed > Membership.created_at),
                until.is_(None) | (until > Membership.created_at),
            ),
        ),
        or_(Membership.dropped_on.is_(None), ClassSession.held_on < Membership.dropped_on),
        or_(
            Membership.removed_at.is_(None),
            closed < Membership.removed_at,
            until < Membership.removed_at,
        ),
    )


def await_first_roster(work: Work, course: Course) -> None:
    """Sessions held before a course has any students take the first roster, however late."""
    if not work.db.scalar(select(exists().where(Membership.course_id == course.id))):
        until = now() + ROSTER_GRACE
        waiting = (ClassSession.course_id == course.id, ClassSession.roster_until < until)
        for session in lock_all(work.db, ClassSession, *waiting):
            session.roster_until = until


def expected_at(session: ClassSession) -> Select[int]:
    return (
        select(Membership.student_pk)
        .join(ClassSession, membership_covers_session())
        .where(ClassSession.id == session.id)
    )
