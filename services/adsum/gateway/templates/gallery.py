"""The templates that a photo's faces are matched against."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

import numpy as np
from sqlalchemy import Select, exists, select

from adsum.gateway.kit.database import in_batches
from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.work import Work
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import vault
from adsum.gateway.templates.service import FACES_USED
from adsum.gateway.templates.tables import Template
from adsum.vision.arrays import Floats
from adsum.vision.evidence import Gallery, varied

# Fewer than are kept, so that a wrong name, once taken back, has pushed out none of these.
FACES_CONSIDERED = 16


def load_gallery(work: Work, students: Select[int], model: Model) -> Gallery:
    """The portraits, and a varied few of the latest named faces, of those who consent."""
    rows = work.db.execute(
        select(
            Template.id,
            Template.student_pk,
            Template.face_id,
            Template.model_id,
            Template.embedding,
        )
        .join(Student, Student.id == Template.student_pk)
        .where(Template.student_pk.in_(students), Student.consents)
        .order_by(Template.created_at.desc())
    ).all()
    # After a change of model, a class does not wait for the background job to reach it.
    fresh = embed_again(work, [row.id for row in rows if row.model_id != model.id], model)
    portraits: defaultdict[int, list[Floats]] = defaultdict(list)
    faces: defaultdict[int, list[Floats]] = defaultdict(list)
    for template_id, student, face_id, model_id, sealed in rows:
        own = (faces if face_id else portraits)[student]
        if face_id and len(own) == FACES_CONSIDERED:
            continue
        if model_id == model.id:
            own.append(vault.open_embedding(work.runtime, template_id, sealed))
        elif template_id in fresh:  # Unless it was erased since it was listed.
            own.append(fresh[template_id])
    used = [*portraits.items(), *((key, varied(own, FACES_USED)) for key, own in faces.items())]
    return Gallery(
        np.array([embedding for _, own in used for embedding in own], np.float32),
        np.array([student for student, own in used for _ in own], np.intp),
    )


def embed_again(work: Work, template_ids: Sequence[UUID], model: Model) -> dict[UUID, Floats]:
    fresh: dict[UUID, Floats] = {}
    for some in in_batches(template_ids, 256):
        sealed = work.db.execute(select(Template.id, Template.crop).where(Template.id.in_(some)))
        if jpegs := {key: vault.open_crop(work.runtime, key, crop) for key, crop in sealed}:
            embeddings = vault.embed_crops(work.runtime, list(jpegs.values()), model)
            fresh.update(zip(jpegs, embeddings, strict=True))
    return fresh


def with_templates(work: Work, student_ids: Collection[str]) -> set[str]:
    """Those of these students whom a photo could match."""
    has_one = exists().where(Template.student_pk == Student.id)
    found = select(Student.student_id).where(Student.student_id.in_(student_ids), has_one)
    return set(work.db.scalars(found))
