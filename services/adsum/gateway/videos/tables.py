from datetime import datetime
from enum import StrEnum
from uuid import UUID

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from adsum.gateway.kit.database import Created, Id, Table, belongs_to
from adsum.gateway.sessions.tables import ClassSession


class VideoState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class VideoPart(Table):
    """A piece of the file in the photo store, kept only until the video has been read."""

    __tablename__ = "video_parts"

    id: Mapped[UUID] = mapped_column(primary_key=True, info={"stored_file": True})
    video_id: Mapped[UUID] = belongs_to("videos")
    number: Mapped[int]


class VideoFrame(Table):
    """A frame that was kept for the teacher to review, as one of the session's photos."""

    __tablename__ = "video_frames"

    video_id: Mapped[UUID] = belongs_to("videos", primary_key=True, index=False)
    photo_id: Mapped[UUID] = belongs_to("photos", primary_key=True)
    number: Mapped[int]


class Video(Table):
    __tablename__ = "videos"
    __table_args__ = (UniqueConstraint("session_id", "digest"),)

    id: Mapped[Id]
    session_id: Mapped[UUID] = belongs_to("sessions", index=False)
    digest: Mapped[str]
    size: Mapped[int]
    state: Mapped[VideoState] = mapped_column(default=VideoState.QUEUED)
    progress: Mapped[float] = mapped_column(default=0)
    problem: Mapped[str | None]
    # Readings that were begun and never came to an end.
    tries: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[Created]
    touched_at: Mapped[Created]
    finished_at: Mapped[datetime | None] = mapped_column(index=True)

    session: Mapped[ClassSession] = relationship()
    frames: Mapped[list[VideoFrame]] = relationship(order_by=VideoFrame.number, viewonly=True)

    @property
    def course_id(self) -> UUID:
        return self.session.course_id

    @property
    def photo_ids(self) -> list[UUID]:
        return [frame.photo_id for frame in self.frames]
