import threading
from datetime import timedelta
from uuid import UUID

from sqlalchemy import select

from adsum.gateway.kit.database import now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime
from adsum.gateway.videos import job
from adsum.gateway.videos.tables import Video

FORGOTTEN = timedelta(minutes=5)
WAIT_SECONDS = 3

# One video at a time, so that photos keep their speed and other jobs their workers.
_turn = threading.Lock()


@task("read_pan")
def read_pan(runtime: Runtime, video_id: str) -> None:
    if _turn.acquire(blocking=False):
        try:
            job.read(runtime, UUID(video_id))
        finally:
            _turn.release()
    elif job.touch(runtime, UUID(video_id)):
        with runtime.work() as work:
            runtime.jobs.enqueue(work, read_pan, video_id, delay=WAIT_SECONDS)


@task("catch_up_on_videos", cron="*/5 * * * *")
def catch_up_on_videos(runtime: Runtime) -> None:
    """After a long outage a job's next try is far off, and after a restore there is no job."""
    waiting = select(Video.id).filter_by(finished_at=None)
    with runtime.work() as work:
        for video_id in work.db.scalars(waiting.where(Video.touched_at < now() - FORGOTTEN)).all():
            runtime.jobs.enqueue(work, read_pan, str(video_id))
