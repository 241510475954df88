"""What a teacher's pages show, each in a few queries whatever the size of the class."""

from datetime import date, timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, ScalarSelect, func, orm, select

from adsum.gateway.attendance.rules import BY_DEFAULT
from adsum.gateway.attendance.service import read_register
from adsum.gateway.claims.tables import Claim, ClaimState
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.database import now
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.replies import face_replies, judged_photos
from adsum.gateway.photos.schemas import FaceReply
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.review.schemas import DaySession, ReviewFace, ReviewReply, ReviewStudent
from adsum.gateway.review.steps import last_step
from adsum.gateway.sessions.schemas import SessionReply
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.tables import Student
from adsum.gateway.templates.gallery import with_templates
from adsum.gateway.templates.portraits import portrait_urls
from adsum.vision.matching import Decision


def sessions_of_day(work: Work, day: date | None) -> list[DaySession]:
    """With no day, each course's own today."""
    moment = now()
    near = [day] if day else [moment.date() + timedelta(days) for days in (-1, 0, 1)]
    photos = select(func.count()).where(Photo.session_id == ClassSession.id).scalar_subquery()
    rows = work.db.execute(
        select(ClassSession, photos, _open_claims(ClassSession.id.expression))
        .options(orm.joinedload(ClassSession.course))
        .where(ClassSession.held_on.in_(near))
        .where(work.caller.reaches(ClassSession.course_id, Permission.READ))
        .order_by(ClassSession.starts_at, ClassSession.id)
    )
    return [
        DaySession(
            **dict(SessionReply.model_validate(session)),
            course_code=session.course.code,
            course_name=session.course.name,
            photos=photo_count,
            open_claims=claim_count,
        )
        for session, photo_count, claim_count in rows
        if day or session.held_on == session.course.day_of(moment)
    ]


def review(work: Work, session: ClassSession) -> ReviewReply:
    db, register = work.db, read_register(work, session)
    photos = db.scalars(
        select(Photo).filter_by(session_id=session.id).order_by(Photo.created_at, Photo.id)
    ).all()
    faces = face_replies(work, Face.photo_id.in_([photo.id for photo in photos if photo.viewable]))
    listed = Student.student_id.in_([record.student_id for record in register.records])
    consenting = set(db.scalars(select(Student.student_id).where(listed, Student.consents)))
    enrolled = with_templates(work, consenting)
    portraits = portrait_urls(work, listed)
    settled = {record.student_id for record in register.records if record.source not in BY_DEFAULT}
    last = last_step(work, session)
    return ReviewReply(
        session=SessionReply.model_validate(session),
        course_code=session.course.code,
        course_name=session.course.name,
        confirmations_needed=work.runtime.settings.confirmations_needed,
        open_suggestions=register.open_suggestions,
        pending_photos=register.pending_photos,
        open_claims=db.execute(select(_open_claims(session.id))).scalar_one(),
        undo=last.action if last else None,
        photos=judged_photos(work, photos, faces),
        faces=sorted((_with_doubt(face, settled) for face in faces), key=_urgency),
        students=[
            ReviewStudent(
                **dict(record),
                consents=record.student_id in consenting,
                enrolled=record.student_id in enrolled,
                portrait_url=portraits.get(record.student_id),
            )
            for record in register.records
        ],
    )


def _open_claims(session_id: UUID | ColumnElement[UUID]) -> ScalarSelect[int]:
    waiting = Claim.session_id == session_id, Claim.state == ClaimState.OPEN
    return select(func.count()).where(*waiting).scalar_subquery()


def _with_doubt(face: FaceReply, settled: set[str]) -> ReviewFace:
    """A suggestion of someone who is marked already would change nothing, and is no question."""
    unnamed = face.decision == Decision.UNKNOWN and not face.reviewed
    asked = face.decision == Decision.SUGGESTED and (
        face.reviewed or face.student_id not in settled
    )
    return ReviewFace(**dict(face), doubtful=unnamed or asked)


def _urgency(face: ReviewFace) -> tuple[bool, bool, float]:
    return not face.doubtful, face.decision == Decision.UNKNOWN, face.score
