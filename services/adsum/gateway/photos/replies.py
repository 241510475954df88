"""Photos and faces as the API shows them."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, select

from adsum.gateway.kit.work import Work
from adsum.gateway.photos.advice import advise
from adsum.gateway.photos.schemas import FaceReply, Flag, JudgedPhoto, PhotoReply, PhotoSummary
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.students.tables import Student

# A photo taken this long before a session's start or after its end is flagged.
LEEWAY = timedelta(minutes=30)


def photo_reply(work: Work, photo: Photo) -> PhotoReply:
    faces = face_replies(work, Face.photo_id == photo.id) if photo.viewable else []
    return PhotoReply(**dict(judged_photos(work, [photo], faces)[0]), faces=faces)


def judged_photos(
    work: Work, photos: Sequence[Photo], faces: Sequence[FaceReply]
) -> list[JudgedPhoto]:
    """The photos are of one session."""
    others = select(Photo.digest).where(
        Photo.digest.in_([photo.digest for photo in photos]),
        Photo.id.not_in([photo.id for photo in photos]),
    )
    elsewhere = set(work.db.scalars(others))
    return [
        JudgedPhoto(
            **dict(PhotoSummary.model_validate(photo)),
            flags=_flags(photo, photo.digest in elsewhere),
            advice=advise(photo, [face for face in faces if face.photo_id == photo.id]),
        )
        for photo in photos
    ]


def face_reply(work: Work, face: Face) -> FaceReply:
    return face_replies(work, Face.id == face.id)[0]


def face_replies(work: Work, which: ColumnElement[bool]) -> list[FaceReply]:
    """From the top of the photo down."""
    rows = work.db.execute(
        select(Face.id, Face.photo_id, Face.box, Face.score, Face.decision, Face.drawn, Face.tile)
        .add_columns(Student.student_id, Face.decided_by)
        .outerjoin(Student, Student.id == Face.student_pk)
        .where(which, ~Face.removed)
    )
    faces = [
        FaceReply(
            **row._mapping,
            reviewed=bool(row.decided_by),
            confirmations=len(row.decided_by) if row.student_id else 0,
        )
        for row in rows
    ]
    return sorted(faces, key=lambda face: face.box[1::-1])


def _flags(photo: Photo, seen_elsewhere: bool) -> list[Flag]:
    flags = [Flag.SEEN_IN_ANOTHER_SESSION] if seen_elsewhere else []
    session, taken_at = photo.session, photo.taken_at
    if taken_at and not session.starts_at - LEEWAY <= taken_at <= session.ends_at + LEEWAY:
        flags.append(Flag.TAKEN_AT_ANOTHER_TIME)
    return flags
