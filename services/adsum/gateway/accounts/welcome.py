"""What the operator is told at start-up."""

from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from sqlalchemy import delete, select

from adsum.gateway.accounts.codes import account_link
from adsum.gateway.accounts.tables import Account, Role, SignInCode
from adsum.gateway.kit.database import insert_new
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.mail.outbox import mail_notices

# Fixed, so that replicas which start together make one account between them.
FIRST_ADMIN = UUID("00000000-0000-4000-8000-000000000001")
_METHOD = "first_link"


def welcome(runtime: Runtime, announce: Callable[[str], object]) -> None:
    with runtime.work() as work:
        lines = mail_notices(work)
        if link := _first_link(work):
            lines.append(f"Sign in as the first admin, once, within an hour: {link}")
    for line in lines:
        announce(line)


def _first_link(work: Work) -> str | None:
    """Offered at every start, until an admin has an address to sign in with."""
    admins = select(Account.id).filter_by(role=Role.ADMIN, disabled=False)
    if work.db.scalar(admins.where(Account.email.is_not(None)).limit(1)):
        work.db.execute(delete(SignInCode).filter_by(method=_METHOD))
        return None
    insert_new(work.db, Account, [{"id": FIRST_ADMIN, "name": "Admin", "role": Role.ADMIN}])
    account = work.db.get_one(Account, FIRST_ADMIN)
    if account.disabled or account.role != Role.ADMIN:
        return None
    return account_link(work, account, _METHOD, timedelta(hours=1))
