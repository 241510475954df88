"""Makes and erases templates."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from sqlalchemy import delete, select

from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.problems import ConflictError, NotFoundError
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.photos.tables import Face
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import vault
from adsum.gateway.templates.portraits import visible
from adsum.gateway.templates.tables import Pose, Template
from adsum.vision import detections
from adsum.vision.align import KEPT_SIDE, align, frames, refine
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.decode import PhotoFile, encode_jpeg, read_photo
from adsum.vision.portrait import UnusablePortraitError, find_subject

MAX_PORTRAITS = 20
# More are kept than are used, so that a wrong name, once taken back, has pushed out nothing.
FACES_USED, FACES_KEPT = 12, 20
_ENOUGH_PIXELS = 500_000


@dataclass(frozen=True)
class Sample:
    """A face that is ready to become a template."""

    jpeg: bytes
    embedding: Floats
    model_id: str
    digest: str | None = None


def sample_of(runtime: Runtime, crop: Pixels, model: Model, source: str | None = None) -> Sample:
    return replace(samples_of(runtime, [crop], model)[0], digest=source)


def samples_of(runtime: Runtime, crops: Sequence[Pixels], model: Model) -> list[Sample]:
    return embedded(runtime, [encode_crop(crop) for crop in crops], model)


def encode_crop(crop: Pixels) -> bytes:
    return encode_jpeg(crop, quality=95)


def embedded(runtime: Runtime, jpegs: Sequence[bytes], model: Model) -> list[Sample]:
    if not jpegs:
        return []
    embeddings = vault.embed_crops(runtime, jpegs, model)
    return [Sample(*pair, model.id) for pair in zip(jpegs, embeddings, strict=True)]


def read_portrait(runtime: Runtime, data: bytes, model: Model) -> Sample:
    """Only the aligned crop of the subject's face outlives this call."""
    file = read_photo(data)
    return sample_of(runtime, cut_portrait(runtime, file)[0], model, digest(file.data))


def cut_portrait(runtime: Runtime, file: PhotoFile) -> tuple[Pixels, Floats]:
    """The subject's aligned crop, and their landmarks in the photo."""
    # Most portraits hold far more pixels than their crop needs.
    if shrink := next((n for n in (8, 4, 2) if file.pixel_count >= n * n * _ENOUGH_PIXELS), None):
        with suppress(UnusablePortraitError):
            crop, landmarks = _cut_portrait(runtime, file, shrink)
            if abs(frames(landmarks[None], KEPT_SIDE)[1][0]) >= shrink:
                return crop, landmarks
    return _cut_portrait(runtime, file, 1)


def _cut_portrait(runtime: Runtime, file: PhotoFile, shrink: int) -> tuple[Pixels, Floats]:
    networks = runtime.networks
    with runtime.pixels.decoded(file, shrink) as pixels:
        upright, subject = find_subject(pixels, networks.detect)
        landmarks = refine(upright, detections.landmarks(subject), networks.find_landmarks)
        (crop,) = align(upright, landmarks, KEPT_SIDE)
    return crop, landmarks[0] * shrink


def require_consent(student: Student) -> None:
    if not student.consents:
        raise ConflictError(
            f"{student.student_id} has not consented to face recognition. Record their consent "
            "first, or mark them by hand."
        )


def add_portrait(
    work: Work, student: Student, sample: Sample, pose: Pose | None = None
) -> Template:
    """With a pose it is a selfie, and replaces the one before."""
    # The lock keeps a withdrawal of consent from passing between the check and the insert.
    work.lock(student)
    require_consent(student)
    if pose:
        work.db.execute(delete(Template).filter_by(student_pk=student.id, pose=pose))
        return _add(work, student, sample, pose=pose)
    portraits = work.db.scalars(
        select(Template).filter_by(student_pk=student.id, face_id=None, pose=None)
    ).all()
    if same := next((known for known in portraits if known.digest == sample.digest), None):
        return same
    if len(portraits) >= MAX_PORTRAITS:
        raise ConflictError(f"A student has {MAX_PORTRAITS} portraits at most. Delete one first.")
    return _add(work, student, sample)


def learn_face(work: Work, student: Student, face: Face, sample: Sample) -> None:
    """The student must be locked, and consent."""
    _add(work, student, sample, face.id)
    oldest = (
        select(Template.id)
        .where(Template.student_pk == student.id, Template.face_id.is_not(None))
        .order_by(Template.created_at.desc())
        .offset(FACES_KEPT)
    )
    work.db.execute(delete(Template).where(Template.id.in_(oldest)))


def find_template(work: Work, student: Student, template_id: UUID) -> Template:
    theirs = select(Template).filter_by(id=template_id, student_pk=student.id)
    if (template := work.db.scalar(theirs.where(visible(work)))) is None:
        raise NotFoundError("This student has no such photo.")
    return template


def _add(
    work: Work,
    student: Student,
    sample: Sample,
    face_id: UUID | None = None,
    pose: Pose | None = None,
) -> Template:
    template_id = uuid4()
    template = Template(
        id=template_id,
        student_pk=student.id,
        face_id=face_id,
        pose=pose,
        digest=sample.digest,
        crop=vault.seal_crop(work.runtime, template_id, sample.jpeg),
        embedding=vault.seal_embedding(work.runtime, template_id, sample.embedding),
        model_id=sample.model_id,
    )
    return work.add(template)
