"""Who teaches and assists in a course."""

from uuid import UUID

from sqlalchemy import exists, select

from adsum.gateway.accounts.callers import GRANTS
from adsum.gateway.accounts.letters import mail_invitation
from adsum.gateway.accounts.schemas import StaffCreate
from adsum.gateway.accounts.service import ensure_account
from adsum.gateway.accounts.tables import CourseRole, Staff
from adsum.gateway.audit.log import record
from adsum.gateway.audit.tables import Kind
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.database import insert_new
from adsum.gateway.kit.problems import ConflictError, NotFoundError
from adsum.gateway.kit.work import Work


def set_role(work: Work, course_id: UUID, account_id: UUID, role: CourseRole | None) -> None:
    """Whoever is calling. None takes them off the course."""
    staff = work.db.get(Staff, (course_id, account_id))
    if (staff.role if staff else None) == role:
        return
    place = {"course_id": course_id, "account_id": account_id, "role": role}
    if staff is None:
        insert_new(work.db, Staff, [place])
    elif role is None:
        work.db.delete(staff)
    else:
        staff.role = role
    record(work, Kind.ACCESS, "set_role", None, **place)


def course_to_staff(work: Work, course_id: UUID) -> Course:
    """Nobody may hand out more than they have, so this takes all that a teacher can do."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    for permission in sorted(GRANTS[CourseRole.TEACHER]):
        work.caller.require(permission, course_id)
    work.lock(course)
    return course


def add_staff(work: Work, course: Course, body: StaffCreate) -> Staff:
    """An account made here has no password: only the mailbox's owner can get in."""
    account = ensure_account(work, body.email, body.name or body.email)
    if work.db.get(Staff, (course.id, account.id)):
        raise ConflictError(f"{body.email} is already on this course's staff.")
    set_role(work, course.id, account.id, body.role)
    news = f"You have been added to {course.code} ({course.name}) in Adsum, as {body.role}."
    mail_invitation(work, body.email, news, f"/courses/{course.id}")
    return work.db.get_one(Staff, (course.id, account.id))


def change_staff(work: Work, course: Course, account_id: UUID, role: CourseRole | None) -> Staff:
    staff = work.db.get(Staff, (course.id, account_id))
    if staff is None:
        raise NotFoundError("This account is not on the course's staff.")
    another_teacher = exists().where(
        Staff.course_id == course.id,
        Staff.role == CourseRole.TEACHER,
        Staff.account_id != account_id,
    )
    steps_down = staff.role == CourseRole.TEACHER and role != CourseRole.TEACHER
    is_admin = work.caller.may(Permission.ADMIN)
    if steps_down and not is_admin and not work.db.scalar(select(another_teacher)):
        raise ConflictError("This is the course's only teacher. Add another first.")
    set_role(work, course.id, account_id, role)
    return staff
