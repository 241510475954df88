from uuid import UUID

from adsum.gateway.claims import making, own
from adsum.gateway.claims.schemas import ClaimBody, OwnAttendance, OwnClaim, OwnSessionDetail
from adsum.gateway.kit.images import JPEG, JpegResponse, MaxSide
from adsum.gateway.kit.routing import PHOTO_TURN, WorkDep, api_router
from adsum.gateway.photos.views import upright_jpeg
from adsum.gateway.privacy.me import Me

router = api_router("A student's own record")


@router.get("/me/attendance")
def get_own_attendance(work: WorkDep, me: Me) -> OwnAttendance:
    """Every course that the student is or was on. Unpaged."""
    return own.own_attendance(work, me)


@router.get("/me/sessions/{session_id}")
def get_own_session(work: WorkDep, me: Me, session_id: UUID) -> OwnSessionDetail:
    return own.own_session(work, own.standing_in(work, me, session_id))


@router.get("/me/sessions/{session_id}/photos/{photo_id}/image", dependencies=[PHOTO_TURN], **JPEG)
def get_own_session_image(
    work: WorkDep, me: Me, session_id: UUID, photo_id: UUID, max_side: MaxSide = None
) -> JpegResponse:
    """Only while a dispute or a claiming round is open to the student."""
    photo = own.open_photo(work, own.standing_in(work, me, session_id), photo_id)
    return JpegResponse(upright_jpeg(work.runtime, photo, max_side))


@router.put("/me/sessions/{session_id}/claim")
def make_claim(work: WorkDep, me: Me, session_id: UUID, body: ClaimBody) -> OwnClaim:
    """Disputes an absence, or claims a face in a round. It replaces the student's open one."""
    return OwnClaim.model_validate(making.make_claim(work, me, session_id, body))


@router.delete("/me/sessions/{session_id}/claim", status_code=204)
def withdraw_claim(work: WorkDep, me: Me, session_id: UUID) -> None:
    making.withdraw_claim(work, me, session_id)
