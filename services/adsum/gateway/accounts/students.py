"""Which student an account is. Whoever reads the mailbox on a student's record is that student."""

from collections.abc import Collection

from sqlalchemy import func, select, union

from adsum.gateway.accounts.addresses import folded
from adsum.gateway.accounts.tables import Account
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.database import in_batches
from adsum.gateway.kit.work import Work
from adsum.gateway.roster.tables import Membership
from adsum.gateway.students.tables import Student


def students_at(work: Work, email: str) -> list[Student]:
    alike = select(Student).where(func.lower(Student.email) == func.lower(email))
    return [each for each in work.db.scalars(alike) if folded(each.email or "") == email]


def link_student(work: Work, account: Account) -> None:
    """An address that several students share stands for none, unless it already stood for one."""
    if account.student_pk is not None and not account.student_by_email:
        return
    found = [each.id for each in students_at(work, account.email)] if account.email else []
    if account.student_pk not in found:
        account.student_pk = found[0] if len(found) == 1 else None
        account.student_by_email = True


def editable_students(work: Work, student_pks: Collection[int]) -> set[int]:
    """Those whose name and email the caller may change.

    Any teacher can list any student id, so being on the caller's roster proves nothing: the student
    must be on nobody else's, and must never have signed in.
    """
    editable = set(student_pks)
    if work.caller.may(Permission.MANAGE):
        return editable
    elsewhere = ~work.caller.reaches(Membership.course_id, Permission.MANAGE)
    for batch in in_batches(student_pks):
        shared = select(Membership.student_pk).where(Membership.student_pk.in_(batch), elsewhere)
        signed_in = select(Account.student_pk).where(Account.student_pk.in_(batch))
        editable -= set(work.db.scalars(union(shared, signed_in)))
    return editable
