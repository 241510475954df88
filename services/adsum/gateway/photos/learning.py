"""Turns the faces that people have named into templates.

This follows the naming, in a transaction of its own, so that a correction needs neither the
inference service nor the photo store.
"""

from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

import numpy as np
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from adsum.errors import AdsumError
from adsum.gateway.kit.database import lock, lock_all
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.kit.work import Runtime
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.photos.views import pixels_of
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import service as templates
from adsum.vision.align import KEPT_SIDE, align, refine
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.boxes import landmarks_in

# A teacher is waiting, so an inference service that hangs is soon left to the catch-up job.
_PATIENCE_SECONDS = 3


def try_to_learn(runtime: Runtime, photo_id: UUID) -> None:
    with suppress(UnavailableError, SQLAlchemyError):
        learn_named_faces(runtime, photo_id)


def learn_named_faces(runtime: Runtime, photo_id: UUID) -> None:
    with runtime.work() as work:
        waiting = select(Face).filter_by(photo_id=photo_id, to_learn=True)
        faces = work.db.scalars(waiting).all()
        if not faces or (photo := work.db.get(Photo, photo_id)) is None:
            return
        owners = {face.id: face.student_pk for face in faces}
        consenting = Student.id.in_(owners.values()) & Student.consents
        wanted = set(work.db.scalars(select(Student.id).where(consenting)))
        samples = _samples(runtime, photo, [face for face in faces if face.student_pk in wanted])

        if not lock(work.db, photo.session):
            return
        students = {student.id: student for student in lock_all(work.db, Student, consenting)}
        for face in lock_all(work.db, Face, Face.id.in_(owners) & Face.to_learn):
            if face.student_pk != owners[face.id]:  # Renamed meanwhile; its own turn follows.
                continue
            face.to_learn = False
            if face.student_pk in students and face.id in samples:
                templates.learn_face(work, students[face.student_pk], face, samples[face.id])


def _samples(runtime: Runtime, photo: Photo, faces: Sequence[Face]) -> dict[UUID, templates.Sample]:
    if not faces:
        return {}
    model = runtime.networks.model(deadline=_PATIENCE_SECONDS)
    try:
        with pixels_of(runtime, photo) as pixels:
            crops = {
                face.id: crop
                for face in faces
                for crop in align(pixels, _landmarks(runtime, pixels, face), KEPT_SIDE)
            }
    except UnavailableError:
        raise
    except AdsumError:  # The file is gone or damaged, and no later try would do better.
        return {}
    return dict(zip(crops, templates.samples_of(runtime, [*crops.values()], model), strict=True))


def _landmarks(runtime: Runtime, pixels: Pixels, face: Face) -> Floats:
    """None for a box drawn round a hidden face, which would make a harmful template."""
    if face.landmarks:
        return np.array([face.landmarks], np.float32)
    coarse = landmarks_in(pixels, face.box, runtime.networks.detect)
    return refine(pixels, coarse, runtime.networks.find_landmarks)
