"""What a signed-in person sees and changes of their own account."""

from datetime import timedelta

from sqlalchemy import literal, select

from adsum.gateway.accounts import letters, passwords
from adsum.gateway.accounts.schemas import Me, MyCourse, PasswordChange, Person
from adsum.gateway.accounts.service import end_sign_ins
from adsum.gateway.accounts.students import students_at
from adsum.gateway.accounts.tables import Account, Role, SignIn, Staff
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import now
from adsum.gateway.kit.problems import ConflictError, ForbiddenError
from adsum.gateway.kit.work import Work
from adsum.gateway.mail.outbox import mail_notices
from adsum.gateway.roster.tables import Membership
from adsum.gateway.students.tables import Student

JUST_SIGNED_IN = timedelta(minutes=15)


def own_account(work: Work) -> Account:
    if not work.caller.sign_in_id:
        raise ForbiddenError("This is for a person who has signed in, not for a key.")
    return work.db.get_one(Account, work.caller.account_id)


def describe(work: Work, account: Account) -> Me:
    student_pk = work.caller.student_pk
    student = work.db.get(Student, student_pk) if student_pk else None
    course = select(Course.id, Course.code, Course.name).order_by(Course.code, Course.id)
    taught = course.add_columns(Staff.role).join(Staff).where(Staff.account_id == account.id)
    rosters = select(Membership.course_id).filter_by(student_pk=student_pk, removed_at=None)
    taken = course.add_columns(literal("student").label("role")).where(Course.id.in_(rosters))
    return Me(
        **dict(Person.model_validate(account)),
        student_id=student.student_id if student else None,
        may_create_courses=work.caller.creates_courses,
        courses=[
            MyCourse(id=row.id, code=row.code, name=row.name, role=str(row.role))
            for rows in (taught, taken)
            for row in work.db.execute(rows)
        ],
        notices=_notices(work, account),
    )


def change_password(work: Work, account: Account, body: PasswordChange) -> None:
    """One who has forgotten theirs signs in by link, and so needs no current one."""
    if not account.email:
        raise ConflictError("A password needs an email address, and this account has none.")
    if body.current_password:
        if not passwords.matches(body.current_password, account.password_hash):
            raise ForbiddenError("The current password is wrong.")
    elif work.db.get_one(SignIn, work.caller.sign_in_id).created_at < now() - JUST_SIGNED_IN:
        raise ForbiddenError("Give your current password, or sign in again by link first.")
    had_one = account.has_password
    account.password_hash = passwords.hashed(body.password)
    work.db.flush()
    end_sign_ins(work, account, keep=work.caller.sign_in_id)
    if had_one:
        letters.mail_password_changed(work, account.email)


def _notices(work: Work, account: Account) -> list[str]:
    if account.role == Role.ADMIN:
        return mail_notices(work)
    caller = work.caller
    has_nothing = not (caller.student_pk or caller.by_course or caller.creates_courses)
    if has_nothing and account.email and len(students_at(work, account.email)) > 1:
        return ["Several students are listed with your address. Ask an admin to correct that."]
    return []
