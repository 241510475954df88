"""Keeps the sessions of a timetable in step with it."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta

from sqlalchemy import ColumnElement, and_, exists, or_, select

from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.sections import check_section
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.service import apply_leave
from adsum.gateway.photos.tables import Photo
from adsum.gateway.sessions.service import delete_sessions, lock_sessions
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.timetables.schemas import TimetableBody, Weekday
from adsum.gateway.timetables.tables import Holiday, Timetable


def set_timetable(work: Work, timetable: Timetable, body: TimetableBody) -> Timetable:
    check_section(work, timetable.course_id, body.section_id)
    body.apply_to(timetable)
    schedule(work, [work.add(timetable)])
    return timetable


def delete_timetable(work: Work, timetable: Timetable) -> None:
    work.lock(timetable)
    lock_sessions(work, ClassSession.timetable_id == timetable.id)
    delete_sessions(work, _unused(timetable))
    work.db.delete(timetable)


def schedule(work: Work, timetables: Iterable[Timetable]) -> None:
    """Add, move and delete sessions. One that has been used or edited is left as it is."""
    for timetable in timetables:
        work.lock(timetable)
        course = work.db.get_one(Course, timetable.course_id)
        days = meeting_days(timetable, _holidays(work, course))
        its_own = ClassSession.timetable_id == timetable.id
        scheduled = {session.timetabled_on for session in lock_sessions(work, its_own)}
        delete_sessions(work, _unused(timetable) & ClassSession.timetabled_on.not_in(days))
        unused = work.db.scalars(select(ClassSession).where(_unused(timetable))).all()
        new = [
            ClassSession(course_id=course.id, timetable_id=timetable.id, timetabled_on=day)
            for day in days - scheduled
        ]
        for session in [*unused, *new]:
            _follow(session, timetable, course)
        work.db.add_all(new)
        apply_leave(work, its_own)


def meeting_days(timetable: Timetable, holidays: list[Holiday]) -> set[date]:
    first = timetable.first_day
    days = (first + timedelta(n) for n in range((timetable.last_day - first).days + 1))
    return {
        day
        for day in days
        if list(Weekday)[day.weekday()] in timetable.weekdays
        and ((day - first).days + first.weekday()) // 7 % timetable.every_weeks == 0
        and day.isoformat() not in timetable.skipped_days
        and not any(holiday.first_day <= day <= holiday.last_day for holiday in holidays)
    }


def _follow(session: ClassSession, timetable: Timetable, course: Course) -> None:
    assert session.timetabled_on
    # Each day is set on the course's own clock, so 09:00 stays 09:00 when the clocks change.
    local = datetime.combine(session.timetabled_on, timetable.start_time, course.zone)
    session.start_at(local)
    session.held_on = session.timetabled_on
    session.minutes, session.title = timetable.minutes, timetable.title
    session.section_id = timetable.section_id


def _holidays(work: Work, course: Course) -> list[Holiday]:
    applies = or_(Holiday.course_id.is_(None), Holiday.course_id == course.id)
    return list(work.db.scalars(select(Holiday).where(applies)))


def _unused(timetable: Timetable) -> ColumnElement[bool]:
    return and_(
        ClassSession.timetable_id == timetable.id,
        ClassSession.state == State.OPEN,
        ClassSession.first_closed_at.is_(None),
        ~ClassSession.edited,
        ~exists().where(Photo.session_id == ClassSession.id),
        ~exists().where(Record.session_id == ClassSession.id, Record.mark.is_not(None)),
    )
