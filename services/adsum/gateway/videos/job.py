"""Reads one waiting video to its end. It is safe to run twice, even at once."""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import update

from adsum.errors import AdsumError
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.problems import NotFoundError, UnavailableError
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.photos.analysis import current_model
from adsum.gateway.photos.service import add_scanned_photo
from adsum.gateway.roster.expected import expected_at
from adsum.gateway.sessions.service import lock_for_attendance
from adsum.gateway.templates.gallery import load_gallery
from adsum.gateway.videos import parts
from adsum.gateway.videos.pan import Shot, frames_to_review, scan_pan
from adsum.gateway.videos.tables import Video, VideoFrame, VideoState

# A file that brings the server down must not do so at every start.
MAX_TRIES = 3
MAX_WAIT = timedelta(days=1)
REPORT_SECONDS = 1


def read(runtime: Runtime, video_id: UUID) -> None:
    with runtime.work() as work:
        if (video := _unfinished(work, video_id)) is None:
            return
        if video.tries >= MAX_TRIES or video.created_at < now() - MAX_WAIT:
            _end(work, video, "The server could not finish reading the video. Send it again.")
            return
        video.state, video.tries, video.touched_at = VideoState.RUNNING, video.tries + 1, now()
        file = parts.stored_video(work, video)
    try:
        model = current_model(runtime)
        shots = scan_pan(runtime, file, model, _reporter(runtime, video_id))
        with runtime.work() as work:
            _record(work, video_id, shots, model)
    except UnavailableError:
        touch(runtime, video_id, state=VideoState.QUEUED, progress=0, tries=Video.tries - 1)
        raise
    except AdsumError as error:
        with runtime.work() as work:
            if video := _unfinished(work, video_id):
                _end(work, video, str(error))


def touch(runtime: Runtime, video_id: UUID, **changes: Any) -> bool:
    """False if the video has been deleted or finished."""
    statement = update(Video).filter_by(id=video_id, finished_at=None).returning(Video.id)
    with runtime.work() as work:
        return bool(work.db.scalar(statement.values(touched_at=now(), **changes)))


def _reporter(runtime: Runtime, video_id: UUID) -> Callable[[float], None]:
    reported_at = 0.0

    def advance(share: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at >= REPORT_SECONDS:
            reported_at = time.monotonic()
            if not touch(runtime, video_id, progress=round(min(share, 0.99), 2)):
                raise NotFoundError("The video is no longer wanted.")

    return advance


def _record(work: Work, video_id: UUID, shots: Sequence[Shot], model: Model) -> None:
    if (video := work.db.get(Video, video_id)) is None:
        return
    session = video.session
    frames = frames_to_review(shots, load_gallery(work, expected_at(session), model), model)
    lock_for_attendance(work, session)
    if _unfinished(work, video_id):
        photos = [add_scanned_photo(work, session, s.file, s.scan, m, model) for s, m in frames]
        for number, photo_id in enumerate(dict.fromkeys(photo.id for photo in photos)):
            work.db.add(VideoFrame(video_id=video_id, photo_id=photo_id, number=number))
        _end(work, video, None)


def _unfinished(work: Work, video_id: UUID) -> Video | None:
    locked = lock_all(work.db, Video, Video.id == video_id, Video.finished_at.is_(None))
    return locked[0] if locked else None


def _end(work: Work, video: Video, problem: str | None) -> None:
    video.state = VideoState.FAILED if problem else VideoState.DONE
    video.problem, video.progress, video.finished_at = problem, 1, now()
    parts.erase_parts(work, video)
