from sqlalchemy import select

from adsum.gateway.accounts.staff import set_role
from adsum.gateway.accounts.tables import CourseRole
from adsum.gateway.attendance.register import settle
from adsum.gateway.audit.log import note
from adsum.gateway.courses.schemas import CourseCreate, CourseUpdate
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.problems import ForbiddenError
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.service import apply_leave
from adsum.gateway.sessions.service import delete_sessions, lock_sessions
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.timetables.service import schedule
from adsum.gateway.timetables.tables import Timetable


def create_course(work: Work, body: CourseCreate) -> Course:
    """A teacher who makes a course teaches it."""
    caller = work.caller
    if not caller.creates_courses and not caller.may(Permission.MANAGE):
        raise ForbiddenError("Only a teacher or an admin may make a course.")
    course = work.add(Course(**body.model_dump()))
    note(work, course_id=course.id)
    if caller.account_id and not caller.may(Permission.MANAGE):
        set_role(work, course.id, caller.account_id, CourseRole.TEACHER)
    return course


def update_course(work: Work, course: Course, body: CourseUpdate) -> None:
    """Closed registers keep the grace period that they were closed under."""
    before = course.timezone, course.grace_minutes
    body.apply_to(course, patch=True)
    in_course = ClassSession.course_id == course.id
    if course.timezone != before[0]:
        for session in lock_sessions(work, in_course):
            session.held_on = course.day_of(session.starts_at)
        schedule(work, work.db.scalars(select(Timetable).filter_by(course_id=course.id)).all())
        apply_leave(work, in_course)
    if course.grace_minutes != before[1]:
        for session in lock_sessions(work, in_course, ClassSession.state == State.OPEN):
            settle(work, session)


def delete_course(work: Work, course: Course) -> None:
    delete_sessions(work, ClassSession.course_id == course.id)
    work.db.delete(course)
