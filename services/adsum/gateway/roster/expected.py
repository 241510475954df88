"""Who is expected at a session."""

from sqlalchemy import ColumnElement, Select, and_, or_, select

from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession


def membership_covers_session() -> ColumnElement[bool]:
    """Joins memberships to the sessions that they cover.

    Dates decide where they are given. Otherwise the moment of closing does: a student joins or
    leaves every session that is still open, and none that is closed.
    """
    closed = ClassSession.first_closed_at
    return and_(
        Membership.course_id == ClassSession.course_id,
        or_(ClassSession.section_id.is_(None), Membership.section_id == ClassSession.section_id),
        or_(
            Membership.added_on <= ClassSession.held_on,
            Membership.added_on.is_(None) & (closed.is_(None) | (closed > Membership.created_at)),
        ),
        or_(Membership.dropped_on.is_(None), ClassSession.held_on < Membership.dropped_on),
        or_(Membership.removed_at.is_(None), closed < Membership.removed_at),
    )


def expected_at(session: ClassSession) -> Select[int]:
    return (
        select(Membership.student_pk)
        .join(ClassSession, membership_covers_session())
        .where(ClassSession.id == session.id)
    )
