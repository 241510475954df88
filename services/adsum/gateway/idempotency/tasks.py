from sqlalchemy import delete

from adsum.gateway.idempotency.tables import StoredReply
from adsum.gateway.kit.database import now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime


@task("forget_stored_replies", cron="17 * * * *")
def forget_stored_replies(runtime: Runtime) -> None:
    with runtime.work() as work:
        work.db.execute(delete(StoredReply).where(StoredReply.expires_at <= now()))
