"""Photos and faces as the API shows them."""

from datetime import timedelta

from sqlalchemy import ColumnElement, exists, select

from adsum.gateway.kit.work import Work
from adsum.gateway.photos.schemas import FaceReply, Flag, PhotoReply, PhotoSummary
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.students.tables import Student

# A photo taken this long before a session's start or after its end is flagged.
LEEWAY = timedelta(minutes=30)


def photo_reply(work: Work, photo: Photo) -> PhotoReply:
    faces = _faces(work, Face.photo_id == photo.id)
    summary = PhotoSummary.model_validate(photo)
    return PhotoReply(**dict(summary), flags=_flags(work, photo), faces=faces)


def face_reply(work: Work, face: Face) -> FaceReply:
    return _faces(work, Face.id == face.id)[0]


def _faces(work: Work, which: ColumnElement[bool]) -> list[FaceReply]:
    reviewed = Face.decided_at.is_not(None).label("reviewed")
    rows = work.db.execute(
        select(Face.id, Face.box, Student.student_id, Face.score, Face.decision, reviewed)
        .outerjoin(Student, Student.id == Face.student_pk)
        .where(which)
    )
    faces = [FaceReply.model_validate(row) for row in rows]
    return sorted(faces, key=lambda face: (face.box[1], face.box[0]))


def _flags(work: Work, photo: Photo) -> list[Flag]:
    flags, session = [], photo.session
    elsewhere = exists().where(Photo.digest == photo.digest, Photo.session_id != session.id)
    if work.db.scalar(select(elsewhere)):
        flags.append(Flag.SEEN_IN_ANOTHER_SESSION)
    taken_at = photo.taken_at
    if taken_at and not session.starts_at - LEEWAY <= taken_at <= session.ends_at + LEEWAY:
        flags.append(Flag.TAKEN_AT_ANOTHER_TIME)
    return flags
