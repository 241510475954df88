"""Takes a class photo into a session, and out of it again."""

from concurrent.futures import wait
from datetime import UTC, datetime
from functools import partial
from uuid import UUID, uuid4

from sqlalchemy import insert, select

from adsum.gateway.attendance.register import settle
from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.photos.scan import Scan, scan_photo
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.roster.expected import expected_at
from adsum.gateway.sessions.service import lock_for_attendance
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.templates.gallery import load_gallery
from adsum.vision.decode import PhotoFile, encode_jpeg, read_photo
from adsum.vision.matching import Decision, Match, match_faces


def add_photo(work: Work, session: ClassSession, data: bytes) -> tuple[Photo, bool]:
    """The photo, and whether it is new to the session."""
    file = read_photo(data)
    fingerprint = digest(file.data)
    if known := _find(work, session, fingerprint):
        return known, False
    photo_id, model = uuid4(), work.runtime.networks.model()
    scan = _scan_and_store(work, photo_id, file, model)
    gallery = load_gallery(work, expected_at(session), model)
    matches = match_faces(scan.embeddings, gallery, model.calibration)

    # The slow part is over, so the session is locked only while its register is written.
    lock_for_attendance(work, session)
    if known := _find(work, session, fingerprint):
        work.runtime.store.delete(photo_id)
        return known, False
    photo = Photo(
        id=photo_id,
        session=session,
        digest=fingerprint,
        mirrored=file.mirrored,
        turns=(file.turns + scan.turns) % 4,
        width=scan.width,
        height=scan.height,
        taken_at=_capture_time(file, session),
        model_id=model.id,
    )
    _add_faces(work, work.add(photo), scan, matches)
    return photo, True


def delete_photo(work: Work, photo: Photo) -> None:
    """Takes back the marks and templates that came from it."""
    session = photo.session
    work.lock(session)
    named = work.db.scalars(select(Face.student_pk).filter_by(photo_id=photo.id))
    students = {student for student in named if student}
    work.db.delete(photo)
    work.db.flush()
    settle(work, session, students, photo)
    work.after_commit.append(partial(work.runtime.store.delete, photo.id))


def stored_file(runtime: Runtime, photo: Photo) -> PhotoFile:
    return PhotoFile(runtime.store.get(photo.id), photo.mirrored, photo.turns)


def upright_jpeg(runtime: Runtime, photo: Photo) -> bytes:
    file = stored_file(runtime, photo)
    if file.is_upright_jpeg:
        return file.data
    with runtime.pixels.decoded(file) as pixels:
        return encode_jpeg(pixels)


def _find(work: Work, session: ClassSession, fingerprint: str) -> Photo | None:
    return work.db.scalar(select(Photo).filter_by(session_id=session.id, digest=fingerprint))


def _scan_and_store(work: Work, photo_id: UUID, file: PhotoFile, model: Model) -> Scan:
    runtime = work.runtime
    work.after_rollback.append(partial(runtime.store.delete, photo_id))
    stored = runtime.threads.submit(runtime.store.put, photo_id, file.data)
    try:
        scan = scan_photo(runtime, file, model)
    finally:
        wait([stored])
    stored.result()
    return scan


def _capture_time(file: PhotoFile, session: ClassSession) -> datetime | None:
    """A camera that wrote no offset is taken to keep the course's time."""
    if file.taken_at is None:
        return None
    return file.taken_at.replace(tzinfo=file.taken_at.tzinfo or session.course.zone).astimezone(UTC)


def _add_faces(work: Work, photo: Photo, scan: Scan, matches: list[Match]) -> None:
    overruled = _overruled(work, photo.session)
    faces = []
    for box, landmarks, (student, decision, score) in zip(
        scan.boxes, scan.landmarks.astype(float).round(1).tolist(), matches, strict=True
    ):
        shown = Decision.SUGGESTED if student in overruled else decision
        faces.append(
            {"photo_id": photo.id, "box": box, "landmarks": landmarks}
            | {"student_pk": student, "decision": shown, "score": score}
            | {"proposed_pk": student, "proposed_decision": shown, "proposed_score": score}
        )
    if faces:
        work.db.execute(insert(Face).execution_options(render_nulls=True), faces)
    settle(work, photo.session, {match.student for match in matches if match.student}, photo)


def _overruled(work: Work, session: ClassSession) -> set[int]:
    """Students whom a person has said the model mistook; a second photo may hold the same face."""
    decided = work.db.execute(
        select(Face.proposed_pk, Face.student_pk)
        .join(Face.photo)
        .where(Photo.session_id == session.id, Face.decided_at.is_not(None))
    ).all()
    named = {student for _, student in decided}
    return {proposed for proposed, _ in decided if proposed and proposed not in named}
