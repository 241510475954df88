from pydantic import Field

from adsum.gateway.attendance.schemas import RecordReply, Warnings
from adsum.gateway.kit.fields import Reply
from adsum.gateway.photos.schemas import FaceReply, JudgedPhoto
from adsum.gateway.photos.views import SHEET_COLUMNS, TILE_SIDE
from adsum.gateway.sessions.schemas import SessionReply


class DaySession(SessionReply):
    course_code: str
    course_name: str
    photos: int
    open_claims: int


class DayReply(Reply):
    items: list[DaySession]


class ReviewFace(FaceReply):
    doubtful: bool = Field(description="It waits for a person's decision.")


class ReviewStudent(RecordReply):
    consents: bool
    enrolled: bool = Field(description="A photo can match this student.")
    portrait_url: str | None


class Sheet(Reply):
    columns: int = SHEET_COLUMNS
    side: int = TILE_SIDE


class ReviewReply(Warnings):
    session: SessionReply
    course_code: str
    course_name: str
    confirmations_needed: int = Field(description="People who must confirm a face; 0, 1 or 2.")
    open_claims: int
    undo: str | None = Field(description="The caller's last step, which can be undone.")
    photos: list[JudgedPhoto]
    faces: list[ReviewFace] = Field(
        description="Open suggestions, then unknown faces, then the rest from the least sure."
    )
    students: list[ReviewStudent]
    sheet: Sheet = Sheet()


class UndoReply(Reply):
    action: str
    complete: bool = Field(description="False if a part has been changed since, and was left.")
