"""Takes a class photo into a session, and out of it again."""

from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from uuid import UUID, uuid4

from sqlalchemy import select

from adsum.gateway.attendance.register import settle
from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.metrics import stage
from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.photos.analysis import Analysis, analyse, current_model, record
from adsum.gateway.photos.scan import Scan
from adsum.gateway.photos.tables import Face, Photo, PhotoState
from adsum.gateway.photos.tasks import finish_photo
from adsum.gateway.sessions.service import lock_for_attendance
from adsum.gateway.sessions.tables import ClassSession
from adsum.vision.decode import PhotoFile, read_photo
from adsum.vision.matching import Match


def add_photo(
    work: Work, session: ClassSession, data: bytes, taken_at: datetime | None = None
) -> tuple[Photo, bool]:
    """The photo, and whether it is new to the session. With inference down, it is pending."""
    file = read_photo(data)
    file = replace(file, taken_at=file.taken_at or taken_at)

    def examine(photo: Photo) -> Analysis | None:
        try:
            return analyse(work, session, file, current_model(work.runtime))
        except UnavailableError:
            # Decoded all the same, so that a damaged file is refused while the class is there.
            with work.runtime.pixels.decoded(file) as pixels:
                photo.height, photo.width, _ = pixels.shape
            return None

    return _take_in(work, session, file, examine)


def add_scanned_photo(
    work: Work,
    session: ClassSession,
    file: PhotoFile,
    scan: Scan,
    matches: list[Match],
    model: Model,
) -> Photo:
    """For a photo whose faces were matched some other way, such as a video's frame."""
    return _take_in(work, session, file, lambda _: Analysis(scan, matches, model))[0]


def delete_photo(work: Work, photo: Photo) -> None:
    """Takes back the marks and templates that came from it."""
    session = photo.session
    work.lock(session)
    work.lock(photo)
    named = work.db.scalars(select(Face.student_pk).filter_by(photo_id=photo.id))
    students = {student for student in named if student}
    work.db.delete(photo)
    work.db.flush()
    settle(work, session, students, photo)
    work.after_commit.append(partial(work.runtime.store.delete, photo.id))


def _take_in(
    work: Work, session: ClassSession, file: PhotoFile, examine: Callable[[Photo], Analysis | None]
) -> tuple[Photo, bool]:
    runtime = work.runtime
    photo = Photo(
        id=uuid4(),
        session=session,
        digest=digest(file.data),
        mirrored=file.mirrored,
        turns=file.turns,
        taken_at=_capture_time(file, session),
    )
    if (known := _twin(work, photo)) and known.state != PhotoState.FAILED:
        return known, False
    discard = partial(runtime.store.delete, photo.id)
    work.after_rollback.append(discard)
    stored = runtime.threads.submit(_store, runtime, photo.id, file.data)
    try:
        analysis = examine(photo)
    finally:
        wait([stored])
    stored.result()

    # The slow part is over, so the session is locked only while its register is written.
    lock_for_attendance(work, session)
    if known := _twin(work, photo):
        if known.state != PhotoState.FAILED:
            work.after_commit.append(discard)
            return known, False
        delete_photo(work, known)
    if analysis:
        record(work, photo, analysis)
    else:
        photo.state = PhotoState.PENDING
        runtime.jobs.enqueue(work, finish_photo, str(work.add(photo).id))
    return photo, True


@stage("store")
def _store(runtime: Runtime, photo_id: UUID, data: bytes) -> None:
    runtime.store.put(photo_id, data)


def _twin(work: Work, photo: Photo) -> Photo | None:
    same = select(Photo).filter_by(session_id=photo.session.id, digest=photo.digest)
    return work.db.scalar(same)


def _capture_time(file: PhotoFile, session: ClassSession) -> datetime | None:
    """A camera that wrote no offset is taken to keep the course's time."""
    if file.taken_at is None:
        return None
    return file.taken_at.replace(tzinfo=file.taken_at.tzinfo or session.course.zone).astimezone(UTC)
