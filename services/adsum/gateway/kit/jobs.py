"""Durable jobs, their retries and their schedules, on DBOS. Jobs carry ids, never face data."""

from collections.abc import Callable
from datetime import datetime
from typing import Concatenate, ParamSpec

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, EnqueueOptions, SetEnqueueOptions

from adsum.gateway.kit.work import Runtime, Work

Arguments = ParamSpec("Arguments")
Task = Callable[Concatenate[Runtime, Arguments], None]

_APPLICATION, _QUEUE = "adsum", "jobs"
# Every job is one step that is safe to repeat, so any release can finish another's.
_VERSION = "1"
# With waits that double from a second, a job is tried for a day and a half.
MAX_RETRIES = 17

_tasks: dict[str, Task[...]] = {}
_schedules: dict[str, str] = {}


def task(name: str, cron: str | None = None) -> Callable[[Task[Arguments]], Task[Arguments]]:
    """Register a job. It may run more than once, and is retried with backoff when it raises."""

    def register(function: Task[Arguments]) -> Task[Arguments]:
        _tasks[name] = function
        if cron:
            _schedules[name] = cron
        return function

    return register


class Jobs:
    # DBOS is one to a process, so its steps find their gateway here.
    runtime: Runtime

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._client = DBOSClient(
            system_database_engine=engine, application_name=_APPLICATION, lazy=True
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
                "system_database_url": self._engine.url.render_as_string(hide_password=False),
                "application_version": _VERSION,
                "sys_db_pool_size": 5,
                "log_level": "WARNING",
            }
        )
        DBOS.launch()
        DBOS.register_queue(_QUEUE, worker_concurrency=4, polling_interval_sec=0.5)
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

    def stop(self) -> None:
        DBOS.destroy(workflow_completion_timeout_sec=3)


@DBOS.step(name="attempt")
def _attempt(name: str, arguments: tuple[str | int, ...]) -> None:
    _tasks[name](Jobs.runtime, *arguments)


@DBOS.workflow(name="job")
def _job(name: str, arguments: tuple[str | int, ...], attempt: int = 0) -> None:
    try:
        _attempt(name, arguments)
    except Exception:
        # Queued again, not slept on, so that a failing job holds no worker while it waits.
        if attempt < MAX_RETRIES:
            with SetEnqueueOptions(delay_seconds=2.0**attempt):
                DBOS.enqueue_workflow(_QUEUE, _job, name, arguments, attempt + 1)
        raise


@DBOS.workflow(name="scheduled")
def _scheduled(due: datetime, name: str) -> None:
    _attempt(name, ())
