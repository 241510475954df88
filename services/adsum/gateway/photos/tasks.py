import logging
from datetime import timedelta
from uuid import UUID

from sqlalchemy import select

from adsum.gateway.kit.database import now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.kit.work import Runtime
from adsum.gateway.photos import pending
from adsum.gateway.photos.learning import learn_named_faces
from adsum.gateway.photos.tables import Face, Photo, PhotoState

# A younger photo is left to its own job.
OVERDUE = timedelta(minutes=1)

log = logging.getLogger(__name__)


@task("finish_photo")
def finish_photo(runtime: Runtime, photo_id: str) -> None:
    pending.finish(runtime, UUID(photo_id))


@task("catch_up_on_photos", cron="* * * * *")
def catch_up_on_photos(runtime: Runtime) -> None:
    """After a long outage a job's next try is far off, and after a restore there is no job."""
    with runtime.work() as work:
        named = work.db.scalars(select(Face.photo_id).where(Face.to_learn).distinct()).all()
        overdue = select(Photo.id).filter_by(state=PhotoState.PENDING).order_by(Photo.created_at)
        waiting = work.db.scalars(overdue.where(Photo.created_at < now() - OVERDUE)).all()
    for chore, photos in ((learn_named_faces, named), (pending.finish, waiting)):
        for photo_id in photos:
            try:
                chore(runtime, photo_id)
            except UnavailableError:
                return
            except Exception:
                log.exception("Photo %s could not be caught up on.", photo_id)
