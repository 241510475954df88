"""Finishes a photo that arrived while the inference service was down."""

from uuid import UUID

from sqlalchemy import update

from adsum.errors import AdsumError
from adsum.gateway.kit.database import lock
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.kit.work import Runtime
from adsum.gateway.photos.analysis import analyse, current_model, record
from adsum.gateway.photos.tables import Photo, PhotoState
from adsum.gateway.photos.views import stored_file

# Each attempt is counted before it starts, so even a photo that kills the gateway ends as failed.
MAX_ATTEMPTS = 10


def finish(runtime: Runtime, photo_id: UUID) -> None:
    """Raises while an outage lasts, which never counts against the photo."""
    with runtime.work() as work:
        photo = work.db.get(Photo, photo_id)
    if photo is None or photo.state != PhotoState.PENDING:
        return
    if photo.attempts >= MAX_ATTEMPTS:
        cause = f"The server failed on this photo {MAX_ATTEMPTS} times. Its log has the cause."
        _change(runtime, photo_id, state=PhotoState.FAILED, problem=cause)
        return
    model = current_model(runtime)
    _change(runtime, photo_id, attempts=Photo.attempts + 1)
    try:
        with runtime.work() as work:
            if (photo := work.db.get(Photo, photo_id)) is None:
                return
            analysis = analyse(work, photo.session, stored_file(runtime, photo), model)
            held = lock(work.db, photo.session) and lock(work.db, photo)
            if held and photo.state == PhotoState.PENDING:
                record(work, photo, analysis)
    except UnavailableError:
        _change(runtime, photo_id, attempts=Photo.attempts - 1)
        raise
    except AdsumError as error:
        _change(runtime, photo_id, state=PhotoState.FAILED, problem=str(error))


def _change(runtime: Runtime, photo_id: UUID, **values: object) -> None:
    with runtime.work() as work:
        pending = update(Photo).filter_by(id=photo_id, state=PhotoState.PENDING)
        work.db.execute(pending.values(values))
