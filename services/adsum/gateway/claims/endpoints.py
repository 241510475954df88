from datetime import timedelta
from uuid import UUID

from sqlalchemy import select

from adsum.gateway.claims import deciding
from adsum.gateway.claims.schemas import (
    AcceptBody,
    AcceptedReply,
    ClaimIds,
    ClaimReply,
    DeclineBody,
    RoundBody,
)
from adsum.gateway.claims.tables import Claim, ClaimState
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.database import now
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.sessions.schemas import SessionReply
from adsum.gateway.sessions.service import lock_for_attendance
from adsum.gateway.sessions.tables import ClassSession

router = api_router("Claims and disputes")


@router.put("/sessions/{session_id}/claiming")
def open_claiming_round(
    work: WorkDep, session_id: UUID, body: RoundBody | None = None
) -> SessionReply:
    """Students who are not yet marked as there see the photos, and pick their own faces."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    lock_for_attendance(work, session)
    session.claims_until = now() + timedelta(hours=(body or RoundBody()).hours)
    return SessionReply.model_validate(session)


@router.delete("/sessions/{session_id}/claiming")
def end_claiming_round(work: WorkDep, session_id: UUID) -> SessionReply:
    """The claims that were made can still be decided."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    work.lock(session)
    session.claims_until = None
    return SessionReply.model_validate(session)


@router.get("/claims")
def list_claims(
    work: WorkDep,
    paging: PagingDep,
    state: ClaimState | None = None,
    course_id: UUID | None = None,
    session_id: UUID | None = None,
) -> Page[ClaimReply]:
    """Claims and disputes in the caller's courses, oldest first."""
    rows = select(Claim).join(Claim.session)
    rows = rows.where(work.caller.reaches(ClassSession.course_id, Permission.ATTEND))
    filters = (
        (Claim.state, state),
        (ClassSession.course_id, course_id),
        (ClassSession.id, session_id),
    )
    rows = rows.where(*(column == value for column, value in filters if value))
    page = paging.page(work.db, rows, [Claim.created_at, Claim.id], lambda claim: claim)
    return Page(items=deciding.claim_replies(work, page.items), next=page.next)


@router.get("/sessions/{session_id}/claims")
def list_session_claims(
    work: WorkDep, session_id: UUID, paging: PagingDep, state: ClaimState | None = None
) -> Page[ClaimReply]:
    work.reach(ClassSession, session_id, Permission.ATTEND)
    return list_claims(work, paging, state, session_id=session_id)


@router.post("/sessions/{session_id}/claims/accept")
def accept_claims(work: WorkDep, session_id: UUID, body: ClaimIds) -> AcceptedReply:
    """As one step. A claim that is in conflict is skipped."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    return deciding.accept_all(work, session, body.ids)


@router.post("/claims/{claim_id}/accept")
def accept_claim(work: WorkDep, claim_id: UUID, body: AcceptBody | None = None) -> ClaimReply:
    claim = work.reach(Claim, claim_id, Permission.ATTEND)
    deciding.accept(work, claim, body or AcceptBody())
    return deciding.claim_replies(work, [claim])[0]


@router.post("/claims/{claim_id}/decline")
def decline_claim(work: WorkDep, claim_id: UUID, body: DeclineBody | None = None) -> ClaimReply:
    claim = work.reach(Claim, claim_id, Permission.ATTEND)
    deciding.decline(work, claim, body.answer if body else "")
    return deciding.claim_replies(work, [claim])[0]
