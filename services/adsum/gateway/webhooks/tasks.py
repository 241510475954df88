from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete

from adsum.gateway.feed.listeners import listens_while
from adsum.gateway.feed.tables import Event
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.webhooks.dispatch import send_due
from adsum.gateway.webhooks.service import queue_events
from adsum.gateway.webhooks.tables import Delivery, Webhook
from adsum.gateway.webhooks.turns import replace_lost_jobs

LOG_KEPT = timedelta(days=30)


@listens_while(Webhook)
def queue_deliveries(work: Work, events: Sequence[Event]) -> None:
    courses = {event.course_id for event in events}
    concerned = Webhook.course_id.is_(None) | Webhook.course_id.in_(courses)
    for webhook in lock_all(work.db, Webhook, Webhook.enabled.is_(True), concerned):
        wanted = [
            event.position
            for event in events
            if event.type in webhook.types and webhook.course_id in (None, event.course_id)
        ]
        queue_events(work, webhook, wanted)


@task("tend_webhooks", cron="*/5 * * * *")
def tend_webhooks(runtime: Runtime) -> None:
    with runtime.work() as work:
        replace_lost_jobs(work, Webhook, send_due)
    with runtime.work() as work:
        work.db.execute(delete(Delivery).where(Delivery.queued_at < now() - LOG_KEPT))
