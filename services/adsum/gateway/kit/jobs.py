"""Durable jobs, their retries and their schedules, on DBOS. Jobs carry ids, never face data."""

import logging
from collections import Counter
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import Concatenate
from uuid import uuid4

import sqlalchemy as sa
from croniter import croniter
from dbos import DBOS, DBOSClient, EnqueueOptions, SetEnqueueOptions, WorkflowStatus
from dbos import error as dbos_error
from sqlalchemy.exc import OperationalError, ProgrammingError

from adsum.errors import AdsumError
from adsum.gateway.kit.database import in_batches, now, unusable
from adsum.gateway.kit.metrics import JOB_ATTEMPTS
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.kit.work import Runtime, Work

type Task[**Arguments] = Callable[Concatenate[Runtime, Arguments], None]

_APPLICATION, _QUEUE = "adsum", "jobs"
# Every job is one step that is safe to repeat, so any release can finish another's.
_VERSION = "1"
# With waits that double from a second, a job is tried for a day and a half.
MAX_RETRIES = 17

# Each waits half a minute for the lock.
_MIGRATION_TRIES = 20
_MOMENT = timedelta(seconds=0.5)
_UNFINISHED = {"ENQUEUED": "waiting", "DELAYED": "delayed", "PENDING": "running"}
_FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]

log = logging.getLogger(__name__)

_tasks: dict[str, Task[...]] = {}
_schedules: dict[str, str] = {}


def task[**Arguments](
    name: str, cron: str | None = None
) -> Callable[[Task[Arguments]], Task[Arguments]]:
    """Register a job. It may run more than once, and is retried with backoff when it raises.

    `cron` is in UTC. A scheduled run that fails is not retried before its next time.
    """

    def register(function: Task[Arguments]) -> Task[Arguments]:
        _tasks[name] = function
        # Prometheus sees no increase in a count that first appears at 1.
        for outcome in ("done", "failed"):
            JOB_ATTEMPTS.labels(name, outcome)
        if cron:
            _schedules[name] = cron
        return function

    return register


class Jobs:
    # DBOS is one to a process, so its steps find their gateway here.
    runtime: Runtime

    def __init__(self, engine: sa.Engine) -> None:
        # New at each start, so that no replica takes the jobs that another is still running.
        self.replica_id = uuid4().hex
        self._url = engine.url.render_as_string(hide_password=False)
        self._client = DBOSClient(
            system_database_engine=engine,
            application_name=_APPLICATION,
            lazy=True,
            retry_connection_errors=False,
        )

    def enqueue(
        self, work: Work, function: Task[...], *arguments: str | int, delay: float = 0
    ) -> None:
        """The job exists only if the work commits."""
        name = next(name for name, known in _tasks.items() if known is function)
        options = EnqueueOptions(workflow_name="job", queue_name=_QUEUE, app_version=_VERSION)
        if delay:
            options["delay_seconds"] = delay
        self._client.enqueue_in_transaction(work.db, options, name, arguments)

    def start(self, runtime: Runtime) -> None:
        Jobs.runtime = runtime
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": self._url,
                "executor_id": self.replica_id,
                "application_version": _VERSION,
                "run_migrations": False,
                "sys_db_pool_size": 5,
                "log_level": "WARNING",
            }
        )
        DBOS.launch()
        DBOS.register_queue(_QUEUE, worker_concurrency=4, polling_interval_sec=0.5)
        known = {schedule["schedule_name"] for schedule in DBOS.list_schedules()}
        for name in known - _schedules.keys():
            DBOS.delete_schedule(name)
        DBOS.apply_schedules(
            [
                {
                    "schedule_name": name,
                    "workflow_fn": _scheduled,
                    "schedule": cron,
                    "context": name,
                }
                for name, cron in _schedules.items()
            ]
        )
        # A server that is off at night still does its nightly work. A run's id is its time, so
        # one that has happened is not repeated.
        installed = DBOS.get_latest_application_version()["version_timestamp"] / 1000
        for name, cron in _schedules.items():
            last = croniter(cron, now(), second_at_beginning=True).get_prev(datetime)
            if last.timestamp() > installed:
                DBOS.backfill_schedule(name, last - _MOMENT, last + _MOMENT)

    def stop(self) -> None:
        DBOS.destroy(workflow_completion_timeout_sec=3)

    def create_tables(self) -> None:
        """Apart from the launch, which goes ahead unlocked if another replica takes too long."""
        for _ in range(_MIGRATION_TRIES):
            try:
                return DBOS.migrate(self._url)
            except dbos_error.DBOSInitializationError as error:
                log.warning("The job queue is not ready. %s", error)
            except ProgrammingError as error:
                raise unusable(error) from error
        raise AdsumError("Cannot set up the job queue. The log has the cause.")

    def depth(self) -> dict[str, int]:
        counts: Counter[str] = Counter(job.status for job in self._list(list(_UNFINISHED)))
        return {state: counts[status] for status, state in _UNFINISHED.items()}

    def busy_replicas(self) -> set[str]:
        return {job.executor_id for job in self._list(["PENDING"]) if job.executor_id}

    def take_over(self, replicas: Collection[str]) -> None:
        DBOS.recover_workflows(list(replicas))

    def prune(self, before: datetime) -> None:
        """Each schedule's last run stays: its record is what keeps it from being made up for."""
        old = {job.workflow_id for job in self._list(_FINISHED, before)}
        for name in _schedules:
            last = self._client.list_workflows(schedule_name=name, sort_desc=True, limit=1)
            old -= {job.workflow_id for job in last}
        for some in in_batches(old, 1000):
            self._client.delete_workflows(some)

    def _list(self, statuses: list[str], before: datetime | None = None) -> list[WorkflowStatus]:
        return self._client.list_workflows(
            status=statuses,
            end_time=before.isoformat() if before else None,
            load_input=False,
            load_output=False,
        )


@DBOS.step(name="attempt")
def _attempt(name: str, arguments: tuple[str | int, ...]) -> bool:
    """Raises nothing: DBOS would store the error, and its message may hold personal data."""
    try:
        _tasks[name](Jobs.runtime, *arguments)
    except UnavailableError as error:
        log.warning("The job %s must wait. %s", name, error)
    except OperationalError:
        log.warning("The job %s must wait. The database is not available.", name)
    except Exception:
        log.exception("The job %s failed.", name)
    else:
        JOB_ATTEMPTS.labels(name, "done").inc()
        return True
    JOB_ATTEMPTS.labels(name, "failed").inc()
    return False


@DBOS.workflow(name="job")
def _job(name: str, arguments: tuple[str | int, ...], attempt: int = 0) -> None:
    if _attempt(name, arguments):
        return
    if attempt == MAX_RETRIES:
        log.error("The job %s was given up.", name)
        return
    # Queued again, not slept on, so that a failing job holds no worker while it waits.
    with SetEnqueueOptions(delay_seconds=2.0**attempt):
        DBOS.enqueue_workflow(_QUEUE, _job, name, arguments, attempt + 1)


@DBOS.workflow(name="scheduled")
def _scheduled(due: datetime, name: str) -> None:
    _attempt(name, ())
