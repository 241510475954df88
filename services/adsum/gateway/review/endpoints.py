from uuid import UUID

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.fields import Day
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.review import service
from adsum.gateway.review.schemas import DayReply, ReviewReply, UndoReply
from adsum.gateway.review.undo import undo
from adsum.gateway.sessions.tables import ClassSession

router = api_router("Review")


@router.get("/today")
def list_todays_sessions(work: WorkDep, day: Day | None = None) -> DayReply:
    """The sessions of all the caller's courses, by each course's own calendar. Unpaged."""
    return DayReply(items=service.sessions_of_day(work, day))


@router.get("/sessions/{session_id}/review")
def get_review(work: WorkDep, session_id: UUID) -> ReviewReply:
    """All that a page needs to check a session: its photos, faces, students and warnings."""
    return service.review(work, work.reach(ClassSession, session_id, Permission.ATTEND))


@router.post("/sessions/{session_id}/undo")
def undo_step(work: WorkDep, session_id: UUID) -> UndoReply:
    """Takes back the caller's last correction of a face, a mark or a claim. 409 if none is left."""
    return undo(work, work.reach(ClassSession, session_id, Permission.ATTEND))
