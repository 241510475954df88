from uuid import UUID

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.images import JPEG, JpegResponse
from adsum.gateway.kit.routing import PHOTO_TURN, Upload, WorkDep, api_router, takes_up_to
from adsum.gateway.privacy.me import Me
from adsum.gateway.selfies import approval, own
from adsum.gateway.selfies.schemas import (
    OwnSelfies,
    SelfieIds,
    SelfieReply,
    SelfiesDecided,
    WaitingSelfies,
)
from adsum.gateway.templates.tables import Pose
from adsum.vision.decode import MAX_BYTES

router = api_router("Selfies")


@router.get("/me/selfies")
def list_own_selfies(work: WorkDep, me: Me) -> OwnSelfies:
    return own.own_selfies(work, me)


@router.put("/me/selfies/{pose}", dependencies=[PHOTO_TURN])
@takes_up_to(MAX_BYTES)
def take_selfie(work: WorkDep, me: Me, pose: Pose, file: Upload) -> SelfieReply:
    """It waits for a teacher. 409 without consent; 422 with advice for a retake."""
    return own.take_selfie(work, me, pose, file.file.read())


@router.delete("/me/selfies/{pose}", status_code=204)
def delete_own_selfie(work: WorkDep, me: Me, pose: Pose) -> None:
    """The one that waits or, if none does, the approved one."""
    own.delete_selfie(work, me, pose)


@router.get("/me/selfies/{selfie_id}/image", **JPEG)
def get_own_selfie_image(work: WorkDep, me: Me, selfie_id: UUID) -> JpegResponse:
    return JpegResponse(own.selfie_image(work, me, selfie_id))


@router.get("/courses/{course_id}/selfies")
def list_waiting_selfies(work: WorkDep, course_id: UUID) -> WaitingSelfies:
    """By student, unpaged."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    return WaitingSelfies(items=approval.waiting_selfies(work, course))


@router.get("/courses/{course_id}/selfies/{selfie_id}/image", **JPEG)
def get_waiting_selfie_image(work: WorkDep, course_id: UUID, selfie_id: UUID) -> JpegResponse:
    course = work.reach(Course, course_id, Permission.MANAGE)
    return JpegResponse(approval.waiting_image(work, course, selfie_id))


@router.post("/courses/{course_id}/selfies/approve")
def approve_selfies(work: WorkDep, course_id: UUID, body: SelfieIds) -> SelfiesDecided:
    """Each becomes a template, in place of an earlier selfie of the same pose."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    return SelfiesDecided(ids=approval.approve(work, course, body.ids))


@router.post("/courses/{course_id}/selfies/decline")
def decline_selfies(work: WorkDep, course_id: UUID, body: SelfieIds) -> SelfiesDecided:
    """Erases them, and asks their students by email to try again."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    return SelfiesDecided(ids=approval.decline(work, course, body.ids))
