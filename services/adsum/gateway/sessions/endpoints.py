from uuid import UUID

from sqlalchemy import select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.fields import Day
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.sessions import service
from adsum.gateway.sessions.schemas import SessionCreate, SessionReply, SessionUpdate
from adsum.gateway.sessions.tables import ClassSession, State

router = api_router("Sessions")


@router.post("/courses/{course_id}/sessions", status_code=201)
def create_session(work: WorkDep, course_id: UUID, body: SessionCreate) -> SessionReply:
    course = work.reach(Course, course_id, Permission.ATTEND)
    return SessionReply.model_validate(service.create_session(work, course, body))


@router.get("/courses/{course_id}/sessions")
def list_sessions(
    work: WorkDep,
    course_id: UUID,
    paging: PagingDep,
    first_day: Day | None = None,
    last_day: Day | None = None,
) -> Page[SessionReply]:
    """In order of time."""
    course = work.reach(Course, course_id, Permission.READ)
    sessions = select(ClassSession).filter_by(course=course)
    if first_day:
        sessions = sessions.where(ClassSession.held_on >= first_day)
    if last_day:
        sessions = sessions.where(ClassSession.held_on <= last_day)
    keys = [ClassSession.starts_at, ClassSession.id]
    return paging.page(work.db, sessions, keys, SessionReply.model_validate)


@router.get("/sessions/{session_id}")
def get_session(work: WorkDep, session_id: UUID) -> SessionReply:
    return SessionReply.model_validate(work.reach(ClassSession, session_id, Permission.READ))


@router.patch("/sessions/{session_id}")
def update_session(work: WorkDep, session_id: UUID, body: SessionUpdate) -> SessionReply:
    """Its timetable, if it has one, leaves it alone from then on."""
    session = work.reach(ClassSession, session_id, Permission.MANAGE)
    service.update_session(work, session, body)
    return SessionReply.model_validate(session)


@router.delete("/sessions/{session_id}", status_code=204)
def delete_session(work: WorkDep, session_id: UUID) -> None:
    """Deletes its photos and register too."""
    service.delete_session(work, work.reach(ClassSession, session_id, Permission.MANAGE))


@router.post("/sessions/{session_id}/close")
def close_session(work: WorkDep, session_id: UUID) -> SessionReply:
    """Everyone still unconfirmed becomes absent, and the session counts towards their rate."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    service.close_session(work, session)
    return SessionReply.model_validate(session)


@router.post("/sessions/{session_id}/reopen")
def reopen_session(work: WorkDep, session_id: UUID) -> SessionReply:
    """Undoes a closing or a cancellation."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    service.set_state(work, session, State.OPEN)
    return SessionReply.model_validate(session)


@router.post("/sessions/{session_id}/cancel")
def cancel_session(work: WorkDep, session_id: UUID) -> SessionReply:
    """A cancelled session takes no attendance and counts for nobody."""
    session = work.reach(ClassSession, session_id, Permission.MANAGE)
    service.set_state(work, session, State.CANCELLED)
    return SessionReply.model_validate(session)
