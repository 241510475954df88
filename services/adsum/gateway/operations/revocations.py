"""Keeps a restore from letting anyone back in whose access has been taken away since."""

from sqlalchemy import delete, select

from adsum.gateway.accounts.tables import Account, ApiKey, SignIn, SignInCode, Staff
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.work import Work


class Revocations:
    """Made before the rows are replaced, and applied after."""

    def __init__(self, work: Work, same_records: bool) -> None:
        self._db, self._same_records = work.db, same_records
        self._keys = set(work.db.scalars(select(ApiKey.id)))
        self._courses = set(work.db.scalars(select(Course.id)))
        staff = work.db.execute(select(Staff.course_id, Staff.account_id, Staff.role))
        self._staff = {(course, account): role for course, account, role in staff}
        accounts = select(Account.id, Account.password_hash, Account.role, Account.disabled)
        self._accounts = {account.id: account for account in work.db.execute(accounts)}

    def apply(self) -> None:
        db = self._db
        # Any of them may have been used or ended since.
        db.execute(delete(SignInCode))
        db.execute(delete(SignIn))
        if not self._same_records:
            return
        for key in db.scalars(select(ApiKey)).all():
            if key.id not in self._keys:
                db.delete(key)
        for account in db.scalars(select(Account)).all():
            if live := self._accounts.get(account.id):
                _, account.password_hash, account.role, account.disabled = live
            else:
                account.disabled = True
        for member in db.scalars(select(Staff)).all():
            if role := self._staff.get((member.course_id, member.account_id)):
                member.role = role
            elif member.course_id in self._courses:
                db.delete(member)
