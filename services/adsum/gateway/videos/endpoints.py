from uuid import UUID

from fastapi import Response
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import (
    PHOTO_TURN,
    StudentIdPath,
    Upload,
    WorkDep,
    api_router,
    takes_up_to,
)
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.service import reach_current_student
from adsum.gateway.templates.schemas import TemplateReply
from adsum.gateway.videos import service
from adsum.gateway.videos.enrolment import enrol_from_video
from adsum.gateway.videos.schemas import TakesReply, VideoReply
from adsum.gateway.videos.tables import Video

router = api_router("Videos")


@router.post("/students/{student_id}/videos", status_code=201, dependencies=[PHOTO_TURN])
@takes_up_to(service.MAX_BYTES)
def add_portrait_video(work: WorkDep, student_id: StudentIdPath, file: Upload) -> TakesReply:
    """Enrols a few sharp faces of differing pose. 409 without consent; 422 without one person."""
    student = reach_current_student(work, student_id, Permission.MANAGE)
    kept = enrol_from_video(work, student, file.file)
    return TakesReply(items=[TemplateReply.model_validate(each) for each in kept])


@router.post(
    "/sessions/{session_id}/videos",
    status_code=202,
    responses={200: {"model": VideoReply, "description": "The session already has this video."}},
    dependencies=[PHOTO_TURN],
)
@takes_up_to(service.MAX_BYTES)
def add_video(work: WorkDep, session_id: UUID, file: Upload, response: Response) -> VideoReply:
    """Queues a pan across the class. Its key frames become photos of the session."""
    session = work.reach(ClassSession, session_id, Permission.ATTEND)
    video, is_new = service.add_video(work, session, file.file)
    response.status_code = 202 if is_new else 200
    return VideoReply.model_validate(video)


@router.get("/sessions/{session_id}/videos")
def list_videos(work: WorkDep, session_id: UUID, paging: PagingDep) -> Page[VideoReply]:
    work.reach(ClassSession, session_id, Permission.ATTEND)
    videos = select(Video).filter_by(session_id=session_id).options(selectinload(Video.frames))
    return paging.page(work.db, videos, [Video.created_at, Video.id], VideoReply.model_validate)


@router.get("/videos/{video_id}")
def get_video(work: WorkDep, video_id: UUID) -> VideoReply:
    """How far its reading has come."""
    return VideoReply.model_validate(work.reach(Video, video_id, Permission.ATTEND))


@router.delete("/videos/{video_id}", status_code=204)
def delete_video(work: WorkDep, video_id: UUID) -> None:
    """Stops its reading, or deletes its frames and takes back their marks."""
    service.delete_video(work, work.reach(Video, video_id, Permission.ATTEND))
