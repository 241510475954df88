"""A person's decisions about faces."""

import numpy as np
from sqlalchemy import select

from adsum.gateway.attendance.register import settle
from adsum.gateway.kit.database import now
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.service import stored_file
from adsum.gateway.photos.tables import Face
from adsum.gateway.sessions.service import lock_for_attendance
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import service as templates
from adsum.vision.align import KEPT_SIDE, align
from adsum.vision.matching import Decision


def name_face(work: Work, face: Face, student: Student | None) -> None:
    """Name, confirm or clear a face. The student's name comes off any other face in the photo."""
    sample = _sample(work, face) if student and student.consents else None
    lock_for_attendance(work, face.photo.session)
    if student:
        work.lock(student)
    work.lock(face)
    affected = {face.student_pk}
    if student:
        affected.add(student.id)
        if (other := _named(work, face, student.id)) is not None:
            _decide(work, other, None)
    _decide(work, face, student)
    if student and student.consents and sample:
        templates.learn_face(work, student, face, sample)
    settle(work, face.photo.session, {pk for pk in affected if pk}, face.photo)


def undo_decision(work: Work, face: Face) -> None:
    """Go back to what the model said, unless that student has another face by now."""
    lock_for_attendance(work, face.photo.session)
    work.lock(face)
    affected = {face.student_pk, face.proposed_pk}
    templates.forget_face(work, face)
    face.decided_by = face.decided_at = None
    if face.proposed_pk and not _named(work, face, face.proposed_pk):
        face.show(face.proposed_pk, face.proposed_decision, face.proposed_score)
    else:
        face.show(None, Decision.UNKNOWN, 0)
    settle(work, face.photo.session, {pk for pk in affected if pk}, face.photo)


def _named(work: Work, face: Face, student_pk: int) -> Face | None:
    """Another face in the same photo that bears this student's name."""
    others = select(Face).filter_by(photo_id=face.photo_id, student_pk=student_pk)
    return work.db.scalar(others.where(Face.id != face.id))


def _decide(work: Work, face: Face, student: Student | None) -> None:
    templates.forget_face(work, face)
    face.decided_by, face.decided_at = work.caller.name, now()
    if student:
        face.show(student.id, Decision.MATCHED, 1)
    else:
        face.show(None, Decision.UNKNOWN, 0)


def _sample(work: Work, face: Face) -> templates.Sample:
    runtime = work.runtime
    with runtime.pixels.decoded(stored_file(runtime, face.photo)) as pixels:
        (crop,) = align(pixels, np.array([face.landmarks], np.float32), KEPT_SIDE)
    return templates.sample_of(runtime, crop, runtime.networks.model())
