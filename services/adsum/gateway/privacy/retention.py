"""Erases what has been kept for as long as the settings allow. No record changes."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, delete, exists, select, update

from adsum.gateway.attendance.rules import ATTENDED
from adsum.gateway.attendance.tables import Record
from adsum.gateway.audit.log import record
from adsum.gateway.audit.tables import Kind
from adsum.gateway.claims.tables import Claim
from adsum.gateway.kit.database import lock, lock_all
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.photos.tables import Face, Photo, PhotoState
from adsum.gateway.privacy.tables import Notice
from adsum.gateway.review.tables import Step
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.tables import Membership
from adsum.gateway.selfies.tables import Selfie
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.consent import erase_face_data
from adsum.gateway.students.tables import Consent, Student
from adsum.gateway.templates.tables import Template
from adsum.vision.matching import Decision


def purge(runtime: Runtime, moment: datetime) -> None:
    """Each photo and student is a transaction, so that no lock is held for long."""
    settings = runtime.settings

    def ago(days: int) -> datetime:
        return moment - timedelta(days=days)

    lapsed = _idle_since(ago(settings.template_days)) | _not_renewed(ago(settings.renewal_days))
    with runtime.work() as work:
        kept = select(Photo.id).filter_by(purged_at=None)
        photos = work.db.scalars(kept.where(Photo.created_at <= ago(settings.photo_days))).all()
        enrolled = exists().where(Template.student_pk == Student.id)
        students = work.db.scalars(select(Student.id).where(enrolled, lapsed)).all()
        work.db.execute(delete(Step).where(Step.created_at <= ago(settings.photo_days)))
        expired = delete(Selfie).where(Selfie.created_at <= ago(settings.selfie_days))
        if selfies := work.db.scalars(expired.returning(Selfie.id)).all():
            record(work, Kind.DELETION, "purge_selfies", count=len(selfies))
    for photo_id in photos:
        with runtime.work() as work:
            purge_photo(work, photo_id, moment)
    for student_pk in students:
        with runtime.work() as work:
            held: Sequence[Student] = lock_all(work.db, Student, Student.id == student_pk)
            # Asked again under the lock, as they may have just consented or enrolled.
            if held and work.db.scalar(select(Student.id).filter_by(id=student_pk).where(lapsed)):
                erase_face_data(work, held[0])
                record(work, Kind.DELETION, "purge_templates", student_pk=student_pk)
    runtime.empty_journal()


def purge_photo(work: Work, photo_id: UUID, moment: datetime) -> None:
    """Of its faces there stays only whom they marked and what people decided, with no position."""
    db = work.db
    photo = db.get(Photo, photo_id)
    if photo is None or not (lock(db, photo.session) and lock(db, photo)) or photo.purged:
        return
    if photo.state == PhotoState.PENDING:
        photo.state = PhotoState.FAILED
        photo.problem = "Its time ran out before the inference service came back."
    photo.purged_at = moment
    db.execute(update(Claim).filter_by(photo_id=photo_id).values(face_id=None, box=None))
    for face in lock_all(db, Face, Face.photo_id == photo_id):
        # A correction keeps later photos from marking the student whom the model mistook.
        corrects = face.decided_at and (face.proposed_pk or face.student_pk)
        if face.decision == Decision.MATCHED or corrects:
            face.box, face.landmarks, face.to_learn = [], [], False
        else:
            db.delete(face)
    record(work, Kind.DELETION, "purge_photo", photo_id=photo_id)
    work.after_commit.append(lambda: work.runtime.store.delete(photo_id))


def _idle_since(moment: datetime) -> ColumnElement[bool]:
    """No class since then or to come, and no template added."""
    recent = ClassSession.starts_at > moment
    expected = exists().where(
        Membership.student_pk == Student.id, membership_covers_session(), recent
    )
    attended = exists().where(
        Record.student_pk == Student.id,
        Record.status.in_(ATTENDED),
        Record.session_id == ClassSession.id,
        recent,
    )
    added = exists().where(Template.student_pk == Student.id, Template.created_at > moment)
    return ~(expected | attended | added)


def _not_renewed(moment: datetime) -> ColumnElement[bool]:
    """A notice that asked for new consent had come by then, and they have not given it."""
    agreed = exists().where(Consent.student_pk == Student.id, Consent.granted)
    agreed = agreed.where(Consent.notice_version >= Notice.version).correlate(Student, Notice)
    asked = exists().where(Notice.needs_new_consent, Notice.published_at <= moment, ~agreed)
    return ~Student.consents & asked
