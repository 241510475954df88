"""Works through a webhook's deliveries."""

import time
from datetime import datetime, timedelta

from sqlalchemy import func, select

from adsum.gateway.feed.schemas import EventReply
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.webhooks.schemas import Outcome
from adsum.gateway.webhooks.sending import send
from adsum.gateway.webhooks.tables import Attempt, Delivery, DeliveryState, Webhook
from adsum.gateway.webhooks.turns import TURN_SECONDS

# Seconds between a delivery's attempts: about three days in all.
WAITS = (2, 10, 60, 300, 1800, 7200, 5 * 3600, 10 * 3600, 14 * 3600, 20 * 3600, 24 * 3600)
_LONGEST_PAUSE = 300
_DOWN = (None, 429, 502, 503, 504)
_GONE = 410


def wake(work: Work, webhook: Webhook, at: datetime) -> None:
    if webhook.enabled:
        webhook.wake(work, send_due, at)


@task("send_webhook")
def send_due(runtime: Runtime, webhook_id: str, turn: int) -> None:
    ours = Webhook.at_turn(webhook_id, turn)
    until = time.monotonic() + TURN_SECONDS
    while time.monotonic() < until:
        with runtime.work() as work:
            webhook = work.db.scalar(select(Webhook).where(ours, Webhook.enabled))
            delivery = webhook and _next_due(work, webhook)
        if not (webhook and delivery):
            break
        body = EventReply.model_validate(delivery.event).model_dump_json().encode()
        outcome = send(runtime, webhook, delivery.event.id, body)
        with runtime.work() as work:
            _record(work, delivery, outcome)
        if outcome.status in _DOWN:
            break
    with runtime.work() as work:
        for webhook in lock_all(work.db, Webhook, ours):
            _end_turn(work, webhook)


def _next_due(work: Work, webhook: Webhook) -> Delivery | None:
    due = select(Delivery).filter_by(webhook_id=webhook.id).where(Delivery.next_attempt_at <= now())
    return work.db.scalar(due.order_by(Delivery.next_attempt_at, Delivery.position).limit(1))


def _record(work: Work, sent: Delivery, outcome: Outcome) -> None:
    webhooks = lock_all(work.db, Webhook, Webhook.id == sent.webhook_id)
    if not (delivery := work.db.get(Delivery, sent.id)):
        return
    work.add(Attempt(delivery_id=delivery.id, **outcome.model_dump()))
    (webhook,) = webhooks
    webhook.failures = webhook.failures + 1 if outcome.status in _DOWN else 0
    if outcome.status == _GONE:
        webhook.enabled = False
    if delivery.queued_at != sent.queued_at:
        return  # It was replayed meanwhile.
    if outcome.problem and delivery.tries < len(WAITS):
        delivery.next_attempt_at = now() + timedelta(seconds=WAITS[delivery.tries])
    else:
        delivery.state = DeliveryState.FAILED if outcome.problem else DeliveryState.DELIVERED
        delivery.next_attempt_at = None
    delivery.tries += 1


def _end_turn(work: Work, webhook: Webhook) -> None:
    webhook.wake_at = None
    earliest = select(func.min(Delivery.next_attempt_at)).where(Delivery.webhook_id == webhook.id)
    if due := work.db.scalar(earliest):
        # A receiver that is down is probed with one message, not sent the whole backlog.
        pause = min(2**webhook.failures - 1, _LONGEST_PAUSE)
        wake(work, webhook, max(due, now() + timedelta(seconds=pause)))
