"""Only the closed sessions that a student was expected at are counted."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import InstrumentedAttribute

from adsum.gateway.attendance.rules import Status
from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.bulk import among
from adsum.gateway.kit.work import Work
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession, State

# How many records have each status.
Counts = dict[str, int]


def counts_by_student(
    work: Work, course: Course, only: Collection[int] | None = None
) -> defaultdict[int, Counts]:
    chosen = [] if only is None else [among(work.db, Record.student_pk, only)]
    return _counts(work, course, Record.student_pk, *chosen)


def counts_by_session(work: Work, course: Course) -> defaultdict[UUID, Counts]:
    return _counts(work, course, Record.session_id)


def was_expected() -> ColumnElement[bool]:
    """For a query of records joined to their sessions."""
    return exists().where(Membership.student_pk == Record.student_pk, membership_covers_session())


def _counts(
    work: Work, course: Course, key: InstrumentedAttribute[Any], *where: ColumnElement[bool]
) -> defaultdict[Any, Counts]:
    rows = work.db.execute(
        select(key, Record.status, func.count())
        .join(ClassSession, ClassSession.id == Record.session_id)
        .where(
            ClassSession.course_id == course.id, ClassSession.state == State.CLOSED, was_expected()
        )
        .where(Record.status != Status.UNCONFIRMED, *where)
        .group_by(key, Record.status)
    )
    counts: defaultdict[Any, Counts] = defaultdict(dict)
    for owner, status, count in rows:
        counts[owner][status.value] = count
    return counts
