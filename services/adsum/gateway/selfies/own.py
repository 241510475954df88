"""A student's side of enrolling."""

from uuid import UUID, uuid4

from sqlalchemy import delete, select

from adsum.gateway.kit.problems import ConflictError, NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.selfies.guidance import check_selfie
from adsum.gateway.selfies.schemas import OwnSelfies, SelfieReply, SelfieState
from adsum.gateway.selfies.tables import Selfie
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import vault
from adsum.gateway.templates.service import cut_portrait, encode_crop
from adsum.gateway.templates.tables import Pose, Template
from adsum.vision import quality
from adsum.vision.decode import read_photo

_OPPOSITE = {Pose.LEFT: Pose.RIGHT, Pose.RIGHT: Pose.LEFT}


def take_selfie(work: Work, student: Student, pose: Pose, data: bytes) -> SelfieReply:
    """A retake has a new id, so a teacher never approves a picture that they have not seen."""
    _require_consent(student)
    crop, landmarks = cut_portrait(work.runtime, read_photo(data))
    work.lock(student)
    _require_consent(student)
    other_side = select(Selfie.turn).filter_by(student_pk=student.id, pose=_OPPOSITE.get(pose))
    check_selfie(pose, crop, landmarks, work.db.scalar(other_side))
    work.db.execute(delete(Selfie).filter_by(student_pk=student.id, pose=pose))
    selfie = Selfie(id=uuid4(), student_pk=student.id, pose=pose, turn=quality.turn(landmarks))
    selfie.crop = vault.seal_crop(work.runtime, selfie.id, encode_crop(crop))
    return _reply(work.add(selfie).id, pose, SelfieState.WAITING)


def own_selfies(work: Work, student: Student) -> OwnSelfies:
    templates = work.db.scalars(select(Template).filter_by(student_pk=student.id)).all()
    latest = {t.pose: _reply(t.id, t.pose, SelfieState.APPROVED) for t in templates if t.pose}
    for selfie in work.db.scalars(select(Selfie).filter_by(student_pk=student.id)):
        latest[selfie.pose] = _reply(selfie.id, selfie.pose, SelfieState.WAITING)
    items = [latest[pose] for pose in Pose if pose in latest]
    return OwnSelfies(enrolled=student.consents and bool(templates), items=items)


def selfie_image(work: Work, student: Student, selfie_id: UUID) -> bytes:
    for table in (Selfie, Template):
        own = select(table.crop).filter_by(id=selfie_id, student_pk=student.id)
        if sealed := work.db.scalar(own):
            return vault.open_crop(work.runtime, selfie_id, sealed)
    raise NotFoundError("There is no such selfie.")


def delete_selfie(work: Work, student: Student, pose: Pose) -> None:
    """The one that waits or, if none does, the approved one."""
    work.lock(student)
    for table in (Selfie, Template):
        own = delete(table).filter_by(student_pk=student.id, pose=pose)
        if work.db.scalars(own.returning(table.id)).all():
            return


def _require_consent(student: Student) -> None:
    if not student.consents:
        raise ConflictError("Read the notice and give your consent before you send a selfie.")


def _reply(key: UUID, pose: Pose, state: SelfieState) -> SelfieReply:
    return SelfieReply(id=key, pose=pose, state=state, image_url=f"/v1/me/selfies/{key}/image")
