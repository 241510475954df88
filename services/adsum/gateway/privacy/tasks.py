from adsum.gateway.kit.database import now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime
from adsum.gateway.privacy.retention import purge


@task("purge_expired", cron="17 * * * *")
def purge_expired(runtime: Runtime) -> None:
    purge(runtime, now())
