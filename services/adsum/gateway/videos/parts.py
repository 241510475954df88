"""Keeps a waiting video in the photo store, in parts, so that it is never whole in memory."""

import io
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import IO, Any
from uuid import UUID, uuid4

from sqlalchemy import delete, select

from adsum.gateway.kit.work import Work
from adsum.gateway.videos.tables import Video, VideoPart

PART_BYTES = 8 * 2**20


def store_parts(work: Work, file: IO[bytes]) -> list[UUID]:
    file.seek(0)
    ids = []
    while data := file.read(PART_BYTES):
        ids.append(uuid4())
        work.after_rollback.append(partial(work.runtime.store.delete, ids[-1]))
        work.runtime.store.put(ids[-1], data)
    return ids


def stored_video(work: Work, video: Video) -> IO[bytes]:
    """It outlives the work."""
    return io.BufferedReader(_Parts(work, _part_ids(work, video), video.size))


def erase_parts(work: Work, video: Video) -> None:
    discard(work, _part_ids(work, video))
    work.db.execute(delete(VideoPart).filter_by(video_id=video.id))


def discard(work: Work, ids: Sequence[UUID]) -> None:
    work.after_commit += [partial(work.runtime.store.delete, each) for each in ids]


def _part_ids(work: Work, video: Video) -> Sequence[UUID]:
    ids = select(VideoPart.id).filter_by(video_id=video.id).order_by(VideoPart.number)
    return work.db.scalars(ids).all()


class _Parts(io.RawIOBase):
    def __init__(self, work: Work, ids: Sequence[UUID], size: int) -> None:
        self._ids, self._size, self._place = ids, size, 0
        self._get = lru_cache(2)(work.runtime.store.get)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = max(offset + (0, self._place, self._size)[whence], 0)
        return self._place

    def readinto(self, buffer: Any) -> int:
        if self._place >= self._size:
            return 0
        number, start = divmod(self._place, PART_BYTES)
        data = self._get(self._ids[number])[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)
