from typing import Annotated
from uuid import UUID

from fastapi import Form, Response
from sqlalchemy import select

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.images import JPEG, JpegResponse, MaxSide
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import PHOTO_TURN, Upload, WorkDep, api_router, takes_up_to
from adsum.gateway.photos import service, views
from adsum.gateway.photos.replies import photo_reply
from adsum.gateway.photos.schemas import PhotoReply, PhotoSummary
from adsum.gateway.photos.tables import Face, Photo, PhotoState
from adsum.gateway.sessions.schemas import Start
from adsum.gateway.sessions.tables import ClassSession
from adsum.vision.decode import MAX_BYTES

router = api_router("Photos")


@router.post(
    "/sessions/{session_id}/photos",
    status_code=201,
    responses={
        200: {"model": PhotoReply, "description": "The session already has this photo."},
        202: {"model": PhotoReply, "description": "Stored, and pending until inference is back."},
    },
    dependencies=[PHOTO_TURN],
)
@takes_up_to(MAX_BYTES)
def add_photo(
    work: WorkDep,
    session_id: UUID,
    file: Upload,
    response: Response,
    taken_at: Annotated[Start | None, Form(description="Used if the file does not say.")] = None,
) -> PhotoReply:
    """Finds the faces in a class photo, and marks the students who are matched."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    photo, is_new = service.add_photo(work, session, file.file.read(), taken_at)
    response.status_code = 202 if photo.state == PhotoState.PENDING else 201 if is_new else 200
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
def get_photo_image(work: WorkDep, photo_id: UUID, max_side: MaxSide = None) -> JpegResponse:
    """The stored photo, upright and without metadata."""
    photo = work.reach(Photo, photo_id, Permission.ATTEND)
    return JpegResponse(views.upright_jpeg(work.runtime, photo, max_side))


@router.get("/photos/{photo_id}/sheet", dependencies=[PHOTO_TURN], **JPEG)
def get_face_sheet(work: WorkDep, photo_id: UUID) -> JpegResponse:
    """Every face in the photo as one picture: squares of 96 pixels, 16 to a row, by `tile`."""
    photo = work.reach(Photo, photo_id, Permission.ATTEND)
    boxes = work.db.execute(select(Face.tile, Face.box).filter_by(photo_id=photo.id))
    return JpegResponse(views.face_sheet(work.runtime, photo, dict(boxes.all())))


@router.delete("/photos/{photo_id}", status_code=204)
def delete_photo(work: WorkDep, photo_id: UUID) -> None:
    """Takes back the marks and templates that came from it."""
    service.delete_photo(work, work.reach(Photo, photo_id, Permission.ATTEND))
