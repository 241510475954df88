from datetime import datetime
from enum import StrEnum
from typing import Annotated
from uuid import UUID

from pydantic import Field, computed_field

from adsum.gateway.kit.fields import Body, Reply, StudentId
from adsum.gateway.photos.tables import PhotoState
from adsum.vision.matching import Decision

PREVIEW_SIDE = 2048

_BOX = "x, y, width and height in the upright photo's pixels."
Box = Annotated[list[int], Field(description=_BOX)]
DrawnBox = Annotated[
    list[Annotated[float, Field(ge=-100_000, le=100_000)]],
    Field(min_length=4, max_length=4, description=_BOX),
]


class Flag(StrEnum):
    """A flag informs the teacher, and changes no decision."""

    SEEN_IN_ANOTHER_SESSION = "seen_in_another_session"
    TAKEN_AT_ANOTHER_TIME = "taken_at_another_time"


class AdviceCode(StrEnum):
    NO_FACES = "no_faces"
    FACES_TOO_SMALL = "faces_too_small"
    BLURRED = "blurred"


class Advice(Reply):
    code: AdviceCode
    message: str


class FaceReply(Reply):
    id: UUID
    photo_id: UUID
    box: Box
    student_id: str | None
    score: float = Field(description="The probability that this is that student; 0 if unknown.")
    decision: Decision
    reviewed: bool = Field(description="A person has named or cleared it.")
    confirmations: int = Field(description="How many people have given it this name.")
    drawn: bool
    tile: int = Field(description="Its place on the photo's sheet of faces, row by row.")


class PhotoSummary(Reply):
    id: UUID
    session_id: UUID
    state: PhotoState
    problem: str | None = Field(description="Why it failed.")
    purged: bool = Field(description="Its image and faces are no longer kept. Its marks stand.")
    width: int
    height: int
    taken_at: datetime | None
    created_at: datetime
    model_id: str | None = Field(description="Null until it is done.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def preview_url(self) -> str:
        return f"/v1/photos/{self.id}/image?max_side={PREVIEW_SIDE}"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sheet_url(self) -> str:
        return f"/v1/photos/{self.id}/sheet"


class JudgedPhoto(PhotoSummary):
    flags: list[Flag]
    advice: list[Advice] = Field(description="Why another photo would help.")


class PhotoReply(JudgedPhoto):
    faces: list[FaceReply]


class NameBody(Body):
    student_id: StudentId | None = Field(description="Null: this is none of the students.")


class FaceName(NameBody):
    id: UUID


class NamesBody(Body):
    faces: list[FaceName] = Field(min_length=1, max_length=2000)


class FacesReply(Reply):
    faces: list[FaceReply]


class DrawBody(Body):
    box: DrawnBox
    student_id: StudentId | None = None
