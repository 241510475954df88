from enum import StrEnum
from uuid import UUID

from pydantic import Field

from adsum.gateway.kit.fields import Body, Reply
from adsum.gateway.templates.schemas import Portrayed
from adsum.gateway.templates.tables import Pose


class SelfieState(StrEnum):
    WAITING = "waiting"
    APPROVED = "approved"


class SelfieReply(Reply):
    id: UUID
    pose: Pose
    state: SelfieState
    image_url: str


class OwnSelfies(Reply):
    enrolled: bool = Field(description="A class photo can match this student.")
    items: list[SelfieReply] = Field(description="The latest of each pose.")


class StudentSelfies(Portrayed):
    selfies: list[SelfieReply]
    resembles: list[str] | None = Field(
        description="Others on the course who seem to have this face. Null if inference is down."
    )


class WaitingSelfies(Reply):
    items: list[StudentSelfies]


class SelfieIds(Body):
    ids: list[UUID] = Field(min_length=1, max_length=3000)


class SelfiesDecided(Reply):
    ids: list[UUID] = Field(description="Those that were still waiting.")
