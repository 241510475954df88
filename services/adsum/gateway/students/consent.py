"""Consent to face recognition: who may record it, and what its withdrawal erases."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, exists, select

from adsum.gateway.kit.database import lock_all
from adsum.gateway.kit.problems import ConflictError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.privacy.notices import current_notice, hold_notice
from adsum.gateway.privacy.schemas import ConsentEntry, ConsentStanding, ConsentState
from adsum.gateway.selfies.tables import Selfie
from adsum.gateway.students.tables import Consent, Student
from adsum.gateway.templates.tables import Template
from adsum.vision.matching import NOBODY, Decision


def set_consent(
    work: Work, student: Student, granted: bool, notice_version: int | None = None
) -> None:
    """Withdrawal erases the student's templates and crops at once, and leaves their attendance."""
    notice = hold_notice(work) if granted else current_notice(work)
    work.lock(student)
    history, own = _history(work, student), work.caller.is_student(student.id)
    if granted and notice_version not in (None, notice.version):
        raise ConflictError("The notice has changed since you opened it. Read the new one first.")
    if granted and not own and _refused_in_person(history):
        raise ConflictError(
            f"{student.student_id} withdrew consent themselves, so only they can give it again. "
            "Mark them by hand."
        )
    last = history[-1] if history else None
    repeats = (
        last is not None
        and last.granted == student.consents == granted
        and (last.notice_version == notice.version or not granted)
        and (last.by_student or not own)
    )
    if granted and not student.consents:
        answered_at = last.recorded_at if last else None
        outdated = last is not None and last.granted
        _learn_named_faces(work, student, notice.published_at if outdated else answered_at)
    student.consents = granted
    if not repeats:
        entry = Consent(student_pk=student.id, granted=granted, notice_version=notice.version)
        entry.by_student, entry.recorded_by = own, work.caller.name
        work.add(entry)
    if not granted:
        erase_face_data(work, student)


def _learn_named_faces(work: Work, student: Student, since: datetime | None) -> None:
    """Those named while they did not consent. What was erased or deleted before stays so."""
    named = [
        Face.student_pk == student.id,
        Face.decision == Decision.MATCHED,
        Face.decided_at > since if since else Face.decided_at.is_not(None),
        Face.photo.has(Photo.purged_at.is_(None)),
        ~exists().where(Template.face_id == Face.id),
    ]
    for face in lock_all(work.db, Face, *named):
        face.to_learn = True


def erase_face_data(work: Work, student: Student) -> None:
    """The student must be locked. Only the faces that mark them, or that a person named, stay."""
    theirs = (Face.student_pk == student.id) | (Face.proposed_pk == student.id)
    for face in lock_all(work.db, Face, theirs):
        if face.student_pk == student.id:
            face.to_learn = False
            if face.decision == Decision.SUGGESTED and not face.decided_at:
                face.show(*NOBODY)
        marks_them = face.student_pk == student.id and face.proposed_decision == Decision.MATCHED
        if face.proposed_pk == student.id and not marks_them:
            face.propose(*NOBODY)
    for table in (Template, Selfie):
        if work.db.scalars(
            delete(table).filter_by(student_pk=student.id).returning(table.id)
        ).all():
            work.leave_no_trace()


def standing(work: Work, student: Student) -> ConsentStanding:
    history = _history(work, student)
    state = ConsentState.NONE
    if student.consents:
        state = ConsentState.GRANTED
    elif history:
        state = ConsentState.OUTDATED if history[-1].granted else ConsentState.WITHDRAWN
    entries = [ConsentEntry.model_validate(entry) for entry in history]
    return ConsentStanding(state=state, granted=student.consents, history=entries)


def _history(work: Work, student: Student) -> Sequence[Consent]:
    entries = select(Consent).filter_by(student_pk=student.id).order_by(Consent.id)
    return work.db.scalars(entries).all()


def _refused_in_person(history: Sequence[Consent]) -> bool:
    own = [entry for entry in history if entry.by_student]
    return bool(own) and not own[-1].granted
