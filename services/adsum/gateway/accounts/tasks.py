from datetime import timedelta

from sqlalchemy import delete, exists

from adsum.gateway.accounts.tables import Account, Role, SignIn, SignInCode, Staff
from adsum.gateway.kit.database import now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime


@task("sweep_accounts", cron="41 * * * *")
def sweep_accounts(runtime: Runtime) -> None:
    """Drops what has expired, and accounts that lead nowhere, such as an erased student's."""
    with runtime.work() as work:
        for table in (SignIn, SignInCode):
            work.db.execute(delete(table).where(table.expires_at < now()))
        work.db.execute(
            delete(Account)
            .filter_by(role=Role.MEMBER, student_pk=None, disabled=False, password_hash=None)
            .where(Account.created_at < now() - timedelta(days=30))
            .where(~exists().where(Staff.account_id == Account.id))
            .where(~exists().where(SignIn.account_id == Account.id))
        )
