import json
import logging
from datetime import timedelta
from uuid import UUID

from sqlalchemy import delete, select, update

from adsum.gateway.kit.database import now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime
from adsum.gateway.mail.delivery import MailDelayedError, UndeliverableError, deliver, mail_folder
from adsum.gateway.mail.tables import Letter

KEPT = timedelta(days=3)

log = logging.getLogger(__name__)


@task("deliver_mail")
def deliver_mail(runtime: Runtime, letter_id: str) -> None:
    with runtime.work() as work:
        letter = work.db.get(Letter, UUID(letter_id))
    if letter is None:
        return
    content = json.loads(runtime.cipher.open(letter.content, f"letter/{letter.id}"))
    try:
        deliver(runtime.settings, letter, *content)
    except (UndeliverableError, MailDelayedError) as error:
        # The letter stays until it is swept, for the admin to be told.
        with runtime.work() as work:
            work.db.execute(update(Letter).filter_by(id=letter.id).values(problem=str(error)))
        if isinstance(error, MailDelayedError):
            raise
        log.warning("An email cannot be sent: %s", error)
    else:
        with runtime.work() as work:
            work.db.execute(delete(Letter).filter_by(id=letter.id))


@task("sweep_mail", cron="23 * * * *")
def sweep_mail(runtime: Runtime) -> None:
    """Drops old mail, and queues any that lost its job, as happens in a restore."""
    for path in mail_folder(runtime.settings).glob("*"):
        if path.stat().st_mtime < (now() - KEPT).timestamp():
            path.unlink(missing_ok=True)
    with runtime.work() as work:
        work.db.execute(delete(Letter).where(Letter.created_at < now() - KEPT))
        untried = Letter.problem.is_(None), Letter.created_at < now() - timedelta(hours=1)
        for letter_id in work.db.scalars(select(Letter.id).where(*untried)).all():
            runtime.jobs.enqueue(work, deliver_mail, str(letter_id))
