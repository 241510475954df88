from uuid import UUID

from fastapi import Response
from sqlalchemy import select

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.images import JPEG, JpegResponse
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import PHOTO_TURN, Upload, WorkDep, api_router, takes_up_to
from adsum.gateway.photos import naming, service
from adsum.gateway.photos.replies import face_reply, photo_reply
from adsum.gateway.photos.schemas import FaceReply, NameBody, PhotoReply, PhotoSummary
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.roster.service import find_member
from adsum.gateway.sessions.tables import ClassSession
from adsum.vision.decode import MAX_BYTES

router = api_router("Photos")


@router.post(
    "/sessions/{session_id}/photos",
    status_code=201,
    responses={200: {"model": PhotoReply, "description": "The session already has this photo."}},
    dependencies=[PHOTO_TURN],
)
@takes_up_to(MAX_BYTES)
def add_photo(work: WorkDep, session_id: UUID, file: Upload, response: Response) -> PhotoReply:
    """Finds the faces in a class photo, and marks the students who are matched."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    photo, is_new = service.add_photo(work, session, file.file.read())
    response.status_code = 201 if is_new else 200
    return photo_reply(work, photo)


@router.get("/sessions/{session_id}/photos")
def list_photos(work: WorkDep, session_id: UUID, paging: PagingDep) -> Page[PhotoSummary]:
    work.reach(ClassSession, session_id, Permission.ATTEND)
    photos = select(Photo).filter_by(session_id=session_id)
    return paging.page(work.db, photos, [Photo.created_at, Photo.id], PhotoSummary.model_validate)


@router.get("/photos/{photo_id}")
def get_photo(work: WorkDep, photo_id: UUID) -> PhotoReply:
    return photo_reply(work, work.reach(Photo, photo_id, Permission.ATTEND))


@router.get("/photos/{photo_id}/image", dependencies=[PHOTO_TURN], **JPEG)
def get_photo_image(work: WorkDep, photo_id: UUID) -> JpegResponse:
    """The stored photo, upright and without metadata."""
    photo = work.reach(Photo, photo_id, Permission.ATTEND)
    return JpegResponse(service.upright_jpeg(work.runtime, photo))


@router.delete("/photos/{photo_id}", status_code=204)
def delete_photo(work: WorkDep, photo_id: UUID) -> None:
    """Takes back the marks and templates that came from it."""
    service.delete_photo(work, work.reach(Photo, photo_id, Permission.ATTEND))


@router.put("/faces/{face_id}/student")
def name_face(work: WorkDep, face_id: UUID, body: NameBody) -> FaceReply:
    """Names, confirms or clears a face. A named face becomes a template if its student consents."""
    face = work.reach(Face, face_id, Permission.ATTEND)
    student = find_member(work, face.course_id, body.student_id) if body.student_id else None
    naming.name_face(work, face, student)
    return face_reply(work, face)


@router.delete("/faces/{face_id}/student")
def undo_face_decision(work: WorkDep, face_id: UUID) -> FaceReply:
    """Takes back a person's decision, and shows what the model said."""
    face = work.reach(Face, face_id, Permission.ATTEND)
    naming.undo_decision(work, face)
    return face_reply(work, face)
