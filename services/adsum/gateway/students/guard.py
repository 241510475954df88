"""Whose name and email a caller may change."""

from collections.abc import Collection

from sqlalchemy import select

from adsum.gateway.accounts.students import signed_in_students
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.bulk import among
from adsum.gateway.kit.work import Work
from adsum.gateway.roster.tables import Membership


def editable_students(work: Work, pks: Collection[int]) -> set[int]:
    """An email signs a student in, and any teacher can list any id. So a teacher changes only
    those who are on nobody else's course and have never signed in."""
    if work.caller.may(Permission.ADMIN):
        return set(pks)
    held = select(Membership.student_pk).where(among(work.db, Membership.student_pk, pks))
    mine = work.caller.reaches(Membership.course_id, Permission.MANAGE)
    claimed = held.where(~mine | Membership.student_pk.in_(signed_in_students()))
    return set(work.db.scalars(held.where(mine))) - set(work.db.scalars(claimed))
