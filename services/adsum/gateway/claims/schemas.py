from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import Field, model_validator

from adsum.gateway.attendance.rules import Source, Status
from adsum.gateway.claims.tables import ClaimKind, ClaimState
from adsum.gateway.kit.fields import Body, Note, Reply
from adsum.gateway.photos.schemas import Box, DrawnBox
from adsum.gateway.sessions.tables import State


class RoundBody(Body):
    hours: int = Field(48, ge=1, le=24 * 14)


class ClaimBody(Body):
    """A face, or a box on a photo, or a reason. A reason may also go with either."""

    face_id: UUID | None = None
    photo_id: UUID | None = None
    box: DrawnBox | None = None
    reason: Note = ""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.box and (self.face_id or not self.photo_id):
            raise ValueError("a box goes with a photo_id, and not with a face_id")
        if not (self.face_id or self.box or self.reason):
            raise ValueError("pick your face, draw round it, or give a reason")
        return self


class DeclineBody(Body):
    answer: Note = Field("", description="Shown to the student.")


class AcceptBody(DeclineBody):
    status: Literal[Status.PRESENT, Status.LATE, Status.EXCUSED] | None = Field(
        None,
        description="Left out: their face is named or, with only a reason, they are excused "
        "unless they are marked as there by now.",
    )


class ClaimIds(Body):
    ids: list[UUID] = Field(min_length=1, max_length=2000)


class OwnClaim(Reply):
    id: UUID
    session_id: UUID
    kind: ClaimKind
    state: ClaimState
    was_there: bool = Field(description="It pointed at a face, whose photo may since have gone.")
    photo_id: UUID | None
    face_id: UUID | None
    box: Box | None
    reason: str
    answer: str
    created_at: datetime


class ClaimReply(OwnClaim):
    student_id: str
    name: str
    portrait_url: str | None
    course_id: UUID
    course_code: str
    starts_at: datetime
    tile: int | None = Field(description="On the photo's sheet of faces; null for a drawn box.")
    conflict: str | None = Field(description="Why it cannot be accepted in bulk.")


class Skipped(Reply):
    id: UUID
    problem: str


class AcceptedReply(Reply):
    accepted: list[UUID]
    skipped: list[Skipped]


class OwnSession(Reply):
    id: UUID
    title: str | None
    starts_at: datetime
    state: State
    status: Status
    source: Source
    open_to: ClaimKind | None = Field(description="What the student may make now, if anything.")
    open_until: datetime | None
    claim_state: ClaimState | None = Field(description="Of their latest claim or dispute.")


class OwnCourse(Reply):
    id: UUID
    code: str
    name: str
    rate: float | None = Field(description="As in the course's report.")
    sessions: list[OwnSession] = Field(description="In order of time; none that is only planned.")


class OwnAttendance(Reply):
    courses: list[OwnCourse]


class NamelessFace(Reply):
    id: UUID
    box: Box


class NamelessPhoto(Reply):
    id: UUID
    width: int
    height: int
    preview_url: str
    image_url: str
    faces: list[NamelessFace]


class OwnSessionDetail(OwnSession):
    course_id: UUID
    course_code: str
    course_name: str
    claim: OwnClaim | None
    photos: list[NamelessPhoto] = Field(description="Empty unless `open_to` is set.")
