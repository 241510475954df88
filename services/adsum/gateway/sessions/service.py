from datetime import datetime
from functools import partial

from sqlalchemy import ColumnElement, delete, select

from adsum.gateway.attendance.events import deletion_listeners, state_changed
from adsum.gateway.attendance.log import log_deletions
from adsum.gateway.attendance.register import settle
from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.sections import check_section
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.problems import ConflictError, InvalidError
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.service import apply_leave
from adsum.gateway.photos.tables import Photo
from adsum.gateway.sessions.schemas import SessionCreate, SessionUpdate
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.timetables.tables import Timetable


def create_session(work: Work, course: Course, body: SessionCreate) -> ClassSession:
    check_section(work, course.id, body.section_id)
    session = ClassSession(course=course, **body.model_dump(exclude={"starts_at"}))
    _start_at(session, body.starts_at)
    work.add(session)
    apply_leave(work, ClassSession.id == session.id)
    return session


def update_session(work: Work, session: ClassSession, body: SessionUpdate) -> None:
    work.lock(session)
    check_section(work, session.course_id, body.section_id)
    for name, value in body.model_dump(exclude_unset=True, exclude={"starts_at"}).items():
        setattr(session, name, value)
    _start_at(session, body.starts_at or session.starts_at)
    session.edited = True
    settle(work, session)


def close_session(work: Work, session: ClassSession) -> None:
    lock_for_attendance(work, session)
    session.first_closed_at = session.first_closed_at or now()
    _enter(work, session, State.CLOSED)


def set_state(work: Work, session: ClassSession, state: State) -> None:
    """Reopen or cancel. Either takes back the absences that closing made."""
    work.lock(session)
    _enter(work, session, state)


def _enter(work: Work, session: ClassSession, state: State) -> None:
    before, session.state = session.state, state
    settle(work, session)
    if state != before:
        state_changed(work, session)


def lock_for_attendance(work: Work, session: ClassSession) -> None:
    work.lock(session)
    if session.state == State.CANCELLED:
        raise ConflictError("This session is cancelled. Reopen it first.")


def lock_sessions(work: Work, *where: ColumnElement[bool]) -> list[ClassSession]:
    return lock_all(work.db, ClassSession, *where)


def delete_session(work: Work, session: ClassSession) -> None:
    if session.timetable_id and session.timetabled_on:
        timetable = work.db.get_one(Timetable, session.timetable_id)
        work.lock(timetable)
        timetable.skipped_days = [*timetable.skipped_days, session.timetabled_on.isoformat()]
    delete_sessions(work, ClassSession.id == session.id)


def delete_sessions(work: Work, which: ColumnElement[bool]) -> None:
    """With their photos and registers."""
    if not (sessions := lock_sessions(work, which)):
        return
    ids = [session.id for session in sessions]
    log_deletions(work, Record.session_id.in_(ids))
    for listener in deletion_listeners:
        listener(work, sessions)
    for photo_id in work.db.scalars(select(Photo.id).where(Photo.session_id.in_(ids))):
        work.after_commit.append(partial(work.runtime.store.delete, photo_id))
    work.db.execute(delete(ClassSession).where(ClassSession.id.in_(ids)))


def _start_at(session: ClassSession, moment: datetime) -> None:
    course = session.course
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=course.zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise InvalidError(
                f"starts_at: the clocks change in {course.timezone} at {moment:%Y-%m-%d %H:%M}, so "
                "that time happens twice or not at all. Give it with an offset."
            )
    session.start_at(moment)
    session.held_on = course.day_of(moment)
