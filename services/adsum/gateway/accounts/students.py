"""Which student an account is. Whoever reads the mailbox on a student's record is that student."""

from sqlalchemy import Select, delete, exists, func, select

from adsum.gateway.accounts.addresses import folded
from adsum.gateway.accounts.tables import Account, Role, SignInCode, Staff
from adsum.gateway.kit.work import Work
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
        former = work.db.get(Student, account.student_pk) if account.student_pk else None
        # Erasing that student would no longer reach this copy of their name.
        if former and account.email and account.name == former.name:
            account.name = account.email
        account.student_pk = found[0] if len(found) == 1 else None
        account.student_by_email = True


def signed_in_students() -> Select[int | None]:
    """Their address is in use as a credential, so only an admin may change it."""
    return select(Account.student_pk).where(Account.student_pk.is_not(None))


def accounts_of(work: Work, student: Student) -> list[Account]:
    return list(work.db.scalars(select(Account).filter_by(student_pk=student.id)))


def forget_student(work: Work, student: Student) -> None:
    """Before a student is erased: their accounts go too, unless they are staff as well."""
    theirs = delete(Account).filter_by(student_pk=student.id, role=Role.MEMBER)
    work.db.execute(theirs.where(~exists().where(Staff.account_id == Account.id)))
    work.db.execute(delete(SignInCode).filter_by(email=folded(student.email or "")))
