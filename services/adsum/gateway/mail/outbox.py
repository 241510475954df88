"""Queues email."""

import json
from uuid import uuid4

from sqlalchemy import func, select

from adsum.gateway.kit.work import Work
from adsum.gateway.mail.delivery import mail_folder
from adsum.gateway.mail.tables import Letter
from adsum.gateway.mail.tasks import KEPT, deliver_mail


def send_mail(work: Work, to: str, subject: str, text: str) -> None:
    """Plain text to one address. It is sent only if the work commits."""
    letter_id = uuid4()
    content = json.dumps([to, subject, text]).encode()
    sealed = work.runtime.cipher.seal(content, f"letter/{letter_id}")
    work.add(Letter(id=letter_id, content=sealed))
    work.runtime.jobs.enqueue(work, deliver_mail, str(letter_id))


def mail_notices(work: Work) -> list[str]:
    """What an admin should know of why mail is not arriving."""
    settings = work.runtime.settings
    if not settings.smtp_host:
        folder = mail_folder(settings)
        return [f"Email is written to {folder} and not sent. Set ADSUM_SMTP_HOST to send it."]
    unsent = select(Letter.problem, func.count()).where(Letter.problem.is_not(None))
    return [
        f"Emails not sent in the last {KEPT.days} days: {count}. The cause: {problem}."
        for problem, count in work.db.execute(unsent.group_by(Letter.problem).limit(5))
    ]
