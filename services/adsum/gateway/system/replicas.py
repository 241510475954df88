"""Each gateway says that it is alive, and takes over the jobs of those that have gone quiet."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from sqlalchemy import delete, func, orm, select
from sqlalchemy.exc import OperationalError

from adsum.gateway.kit.database import UtcDateTime
from adsum.gateway.kit.work import Runtime
from adsum.gateway.system.tables import Replica

_BEATS_A_LEASE = 6

log = logging.getLogger(__name__)


def live_replicas(db: orm.Session) -> Sequence[Replica]:
    return db.scalars(select(Replica).where(Replica.alive_until >= _clock(db))).all()


@contextmanager
def heartbeat(runtime: Runtime) -> Iterator[None]:
    stopping = threading.Event()
    _beat(runtime)
    thread = threading.Thread(target=_keep_beating, args=(runtime, stopping), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(5)
        with suppress(OperationalError), runtime.work() as work:
            work.db.execute(delete(Replica).filter_by(id=runtime.jobs.replica_id))


def _keep_beating(runtime: Runtime, stopping: threading.Event) -> None:
    lease = runtime.settings.replica_timeout_seconds
    steady_since = time.monotonic()
    while not stopping.wait(lease / _BEATS_A_LEASE):
        try:
            _beat(runtime)
            # After an outage of the database everyone looks dead, until they have had time to beat.
            if time.monotonic() - steady_since > lease / 2:
                _take_over(runtime)
        except OperationalError:
            steady_since = time.monotonic()
            log.warning("The database is not available.")
        except Exception:
            log.exception("The heartbeat failed.")


def _beat(runtime: Runtime) -> None:
    lease = timedelta(seconds=runtime.settings.replica_timeout_seconds)
    with runtime.work() as work:
        until, keys = _clock(work.db) + lease, runtime.cipher.key_ids
        work.db.merge(Replica(id=runtime.jobs.replica_id, alive_until=until, keys=keys))


def _take_over(runtime: Runtime) -> None:
    # Read first: a replica has its row before it takes a job.
    busy = runtime.jobs.busy_replicas()
    with runtime.work() as work:
        work.db.execute(delete(Replica).where(Replica.alive_until < _clock(work.db)))
        gone = busy.difference(work.db.scalars(select(Replica.id)))
    if gone:
        log.warning("Taking over the jobs of %d gateways that are gone.", len(gone))
        runtime.jobs.take_over(gone)


def _clock(db: orm.Session) -> datetime:
    """The database's, since the gateways' own may disagree."""
    return db.execute(select(func.current_timestamp(type_=UtcDateTime))).scalar_one()
