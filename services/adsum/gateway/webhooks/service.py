from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, func, select, update

from adsum.gateway.courses.scope import check_manages
from adsum.gateway.feed.numbering import number_events
from adsum.gateway.feed.tables import Event
from adsum.gateway.kit.database import insert_new, now
from adsum.gateway.kit.problems import ConflictError, InvalidError
from adsum.gateway.kit.work import Work
from adsum.gateway.webhooks.dispatch import wake
from adsum.gateway.webhooks.schemas import WebhookCreate, WebhookUpdate
from adsum.gateway.webhooks.signing import new_secret
from adsum.gateway.webhooks.tables import Delivery, DeliveryState, Webhook

MOST_WEBHOOKS = 1000
MOST_REPLAYED = 100_000


def create_webhook(work: Work, body: WebhookCreate) -> tuple[Webhook, str]:
    check_manages(work, body.course_id)
    if work.db.scalars(select(func.count(Webhook.id))).one() >= MOST_WEBHOOKS:
        raise ConflictError(f"The limit is {MOST_WEBHOOKS} webhooks.")
    # What happened before it existed is not sent to it.
    while number_events(work):
        pass
    webhook = Webhook(id=uuid4(), **body.model_dump())
    secret = new_secret(work.runtime.cipher, webhook)
    return work.add(webhook), secret


def update_webhook(work: Work, webhook: Webhook, body: WebhookUpdate) -> None:
    work.lock(webhook)
    body.apply_to(webhook, patch=True)
    wake(work, webhook, now())


def queue_events(work: Work, webhook: Webhook, positions: Sequence[int]) -> None:
    """The webhook must be locked."""
    if positions:
        shared = {"webhook_id": webhook.id} | _queued()
        insert_new(work.db, Delivery, [shared | {"position": each} for each in positions])
        wake(work, webhook, now())


def replay(work: Work, webhook: Webhook, which: ColumnElement[bool]) -> int:
    work.lock(webhook)
    if not webhook.enabled:
        raise ConflictError("This webhook is disabled. Enable it first.")
    again = update(Delivery).filter_by(webhook_id=webhook.id).where(which).values(_queued())
    queued = work.db.scalars(again.returning(Delivery.id)).all()
    wake(work, webhook, now())
    return len(queued)


def replay_since(work: Work, webhook: Webhook, since: datetime) -> int:
    """Takes in the events that it missed while it was disabled, or before it existed."""
    wanted = select(Event.position).where(Event.happened_at >= since, Event.type.in_(webhook.types))
    if webhook.course_id:
        wanted = wanted.where(Event.course_id == webhook.course_id)
    positions = work.db.scalars(wanted.limit(MOST_REPLAYED + 1)).all()
    if len(positions) > MOST_REPLAYED:
        raise InvalidError(f"since: that is over {MOST_REPLAYED} events. Read them from the feed.")
    work.lock(webhook)
    queue_events(work, webhook, positions)
    return replay(work, webhook, Delivery.position.in_(wanted))


def _queued() -> dict[str, Any]:
    moment = now()
    return {
        "state": DeliveryState.PENDING,
        "queued_at": moment,
        "next_attempt_at": moment,
        "tries": 0,
    }
