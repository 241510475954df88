from uuid import UUID

from sqlalchemy import select

from adsum.gateway.attendance import service
from adsum.gateway.attendance.schemas import ChangeReply, MarkBody, RecordReply, RegisterReply
from adsum.gateway.attendance.tables import RecordChange
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import StudentIdPath, WorkDep, api_router
from adsum.gateway.sessions.tables import ClassSession

router = api_router("Attendance")


@router.get("/sessions/{session_id}/attendance")
def get_register(work: WorkDep, session_id: UUID) -> RegisterReply:
    """One record a student, unpaged."""
    return service.read_register(work, work.reach(ClassSession, session_id, Permission.READ))


@router.put("/sessions/{session_id}/attendance/{student_id}")
def mark_student(
    work: WorkDep, session_id: UUID, student_id: StudentIdPath, body: MarkBody
) -> RecordReply:
    """Marks a student by hand. No photo changes such a mark."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    return service.mark(work, session, student_id, body.status)


@router.delete("/sessions/{session_id}/attendance/{student_id}")
def unmark_student(work: WorkDep, session_id: UUID, student_id: StudentIdPath) -> RecordReply:
    """Takes back a mark made by hand, so the photos decide again."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    return service.mark(work, session, student_id, None)


@router.get("/sessions/{session_id}/changes")
def list_session_changes(work: WorkDep, session_id: UUID, paging: PagingDep) -> Page[ChangeReply]:
    """Who changed which record, when, and from which photo and model. Oldest first."""
    work.reach(ClassSession, session_id, Permission.READ)
    changes = select(RecordChange).filter_by(session_id=session_id)
    return paging.page(work.db, changes, [RecordChange.id], ChangeReply.model_validate)
