from sqlalchemy import select

from adsum.gateway.attendance.register import settle
from adsum.gateway.courses.schemas import CourseCreate, CourseUpdate
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.service import apply_leave
from adsum.gateway.sessions.service import delete_sessions, lock_sessions
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.timetables.service import schedule
from adsum.gateway.timetables.tables import Timetable


def create_course(work: Work, body: CourseCreate) -> Course:
    work.caller.require(Permission.MANAGE)
    return work.add(Course(**body.model_dump()))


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
