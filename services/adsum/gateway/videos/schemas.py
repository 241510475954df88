from datetime import datetime
from uuid import UUID

from pydantic import Field

from adsum.gateway.kit.fields import Reply
from adsum.gateway.templates.schemas import TemplateReply
from adsum.gateway.videos.tables import VideoState


class VideoReply(Reply):
    id: UUID
    session_id: UUID
    state: VideoState
    progress: float = Field(description="From 0 to 1.")
    problem: str | None = Field(description="Why it failed.")
    photo_ids: list[UUID] = Field(description="The frames that were kept, as the session's photos.")
    created_at: datetime


class TakesReply(Reply):
    items: list[TemplateReply] = Field(description="The faces kept; the most frontal is first.")
