"""Takes a pan across the class into a session, and out of it again."""

import hashlib
from io import BufferedIOBase
from typing import IO, cast

from sqlalchemy import func, select

from adsum.gateway.kit.problems import TooManyRequestsError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.service import delete_photo
from adsum.gateway.photos.tables import Photo
from adsum.gateway.sessions.service import lock_for_attendance
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.videos import parts
from adsum.gateway.videos.pan import MAX_SECONDS
from adsum.gateway.videos.tables import Video, VideoPart
from adsum.gateway.videos.tasks import read_pan

MAX_BYTES = 512 * 2**20
MAX_WAITING = 10


def add_video(work: Work, session: ClassSession, file: IO[bytes]) -> tuple[Video, bool]:
    """The video, and whether it is new to the session."""
    from adsum.vision.video import read_video  # Slow to import.

    # One frame is decoded now, so that a bad file is refused while the class is still there.
    next(read_video(file, MAX_SECONDS).frames(1), None)
    fingerprint, size = digest_of(file), file.tell()
    ids = parts.store_parts(work, file)

    lock_for_attendance(work, session)
    own = select(Video).filter_by(session_id=session.id)
    if known := work.db.scalar(own.filter_by(digest=fingerprint)):
        if not known.finished_at or known.frames:
            parts.discard(work, ids)
            return known, False
        delete_video(work, known)
    waiting = select(func.count()).select_from(own.filter_by(finished_at=None).subquery())
    if work.db.scalars(waiting).one() >= MAX_WAITING:
        raise TooManyRequestsError(f"{MAX_WAITING} videos are waiting in this session.", 60)
    video = work.add(Video(session=session, digest=fingerprint, size=size))
    work.db.add_all(VideoPart(id=id_, video_id=video.id, number=n) for n, id_ in enumerate(ids))
    work.runtime.jobs.enqueue(work, read_pan, str(video.id))
    return video, True


def delete_video(work: Work, video: Video) -> None:
    """With its frames, and the marks that they made."""
    work.lock(video.session)
    work.lock(video)
    for photo_id in video.photo_ids:
        delete_photo(work, work.db.get_one(Photo, photo_id))
    parts.erase_parts(work, video)
    work.db.delete(video)
    work.db.flush()


def digest_of(file: IO[bytes]) -> str:
    file.seek(0)
    return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
