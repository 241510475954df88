"""A teacher's side of enrolling."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

import numpy as np
from sqlalchemy import ColumnElement, Select, delete, select

from adsum.gateway.accounts.codes import emailed_link
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import lock_all
from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.problems import NotFoundError, UnavailableError
from adsum.gateway.kit.work import Work
from adsum.gateway.mail.outbox import send_mail
from adsum.gateway.photos.analysis import current_model
from adsum.gateway.roster.service import members
from adsum.gateway.selfies.schemas import SelfieReply, SelfieState, StudentSelfies
from adsum.gateway.selfies.tables import Selfie
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import vault
from adsum.gateway.templates.gallery import load_gallery
from adsum.gateway.templates.portraits import portrayed
from adsum.gateway.templates.service import Sample, add_portrait, embedded
from adsum.gateway.templates.tables import Pose
from adsum.vision.evidence import Gallery
from adsum.vision.lookalikes import lookalikes


def waiting_selfies(work: Work, course: Course) -> list[StudentSelfies]:
    selfies = _waiting(work, course)
    by_student = defaultdict(list)
    for selfie in sorted(selfies, key=lambda selfie: list(Pose).index(selfie.pose)):
        url = f"/v1/courses/{course.id}/selfies/{selfie.id}/image"
        reply = SelfieReply(
            id=selfie.id, pose=selfie.pose, state=SelfieState.WAITING, image_url=url
        )
        by_student[selfie.student_pk].append(reply)
    try:
        alike = _alike(work, course, selfies) if selfies else {}
    except UnavailableError:
        alike = None
    students = portrayed(work, _roster(course))
    return [
        StudentSelfies(
            **dict(student),
            selfies=by_student[key],
            resembles=None if alike is None else [students[pk].student_id for pk in alike[key]],
        )
        for key, student in students.items()
        if key in by_student
    ]


def waiting_image(work: Work, course: Course, selfie_id: UUID) -> bytes:
    for selfie in _waiting(work, course, Selfie.id == selfie_id):
        return vault.open_crop(work.runtime, selfie.id, selfie.crop)
    raise NotFoundError("No such selfie is waiting.")


def approve(work: Work, course: Course, ids: Collection[UUID]) -> list[UUID]:
    selfies = _waiting(work, course, Selfie.id.in_(ids))
    samples = _samples(work, selfies, current_model(work.runtime))
    taken = _take(work, course, samples)
    for selfie, student in taken:
        add_portrait(work, student, samples[selfie.id], selfie.pose)
    return [selfie.id for selfie, _ in taken]


def decline(work: Work, course: Course, ids: Collection[UUID]) -> list[UUID]:
    taken = _take(work, course, ids)
    for email in {student.email for _, student in taken if student.email}:
        link = emailed_link(work, email, next="/me/face")
        text = (
            f"A teacher of {course.name} did not approve one or more of your selfies, and they "
            f"have been erased. You can take them again here:\n\n{link}\n"
        )
        send_mail(work, email, f"{course.code}: please take your selfies again", text)
    return [selfie.id for selfie, _ in taken]


def _take(work: Work, course: Course, ids: Collection[UUID]) -> list[tuple[Selfie, Student]]:
    """Removes those that still wait. A student who also teaches never judges their own."""
    owners = Student.id.in_(select(Selfie.student_pk).where(Selfie.id.in_(ids)))
    held = lock_all(work.db, Student, owners, Student.id.in_(_roster(course)))
    students = {student.id: student for student in held if not work.caller.is_student(student.id)}
    selfies = _waiting(work, course, Selfie.id.in_(ids), Selfie.student_pk.in_(students))
    work.db.execute(delete(Selfie).where(Selfie.id.in_([selfie.id for selfie in selfies])))
    return [(selfie, students[selfie.student_pk]) for selfie in selfies]


def _roster(course: Course) -> Select[int]:
    return members(course).where(Student.consents).with_only_columns(Student.id)


def _waiting(work: Work, course: Course, *where: ColumnElement[bool]) -> Sequence[Selfie]:
    selfies = select(Selfie).where(Selfie.student_pk.in_(_roster(course)), *where)
    return work.db.scalars(selfies).all()


def _samples(work: Work, selfies: Sequence[Selfie], model: Model) -> dict[UUID, Sample]:
    jpegs = {selfie.id: vault.open_crop(work.runtime, selfie.id, selfie.crop) for selfie in selfies}
    return dict(zip(jpegs, embedded(work.runtime, [*jpegs.values()], model), strict=True))


def _alike(work: Work, course: Course, selfies: Sequence[Selfie]) -> dict[int, list[int]]:
    """Whom each student would be mistaken for, were all these selfies approved."""
    model = current_model(work.runtime)
    enrolled, samples = load_gallery(work, _roster(course), model), _samples(work, selfies, model)
    gallery = Gallery(
        np.array([*enrolled.embeddings, *(sample.embedding for sample in samples.values())]),
        np.array([*enrolled.owners, *(selfie.student_pk for selfie in selfies)]),
    )
    alike = defaultdict(list)
    for one, other in sorted(lookalikes(gallery, model.calibration)):
        alike[one].append(other)
        alike[other].append(one)
    return alike
