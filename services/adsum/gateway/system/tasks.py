import logging
from datetime import timedelta

from adsum.gateway.kit.database import now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime
from adsum.gateway.system.files import sweep, sweep_scratch

JOBS_KEPT = timedelta(days=2)

log = logging.getLogger(__name__)


@task("sweep_store", cron="17 * * * *")
def sweep_store(runtime: Runtime) -> None:
    sweep_scratch(runtime)
    if removed := sweep(runtime):
        log.info("Removed %d stored files that nothing refers to.", removed)


@task("prune_jobs", cron="43 * * * *")
def prune_jobs(runtime: Runtime) -> None:
    runtime.jobs.prune(now() - JOBS_KEPT)
