from uuid import UUID

from sqlalchemy import select

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.kit.work import Work
from adsum.gateway.webhooks import service
from adsum.gateway.webhooks.schemas import (
    DeliveryReply,
    Outcome,
    ReplayBody,
    ReplayReply,
    WebhookCreate,
    WebhookReply,
    WebhookUpdate,
    WebhookWithSecret,
)
from adsum.gateway.webhooks.sending import send_ping
from adsum.gateway.webhooks.signing import new_secret
from adsum.gateway.webhooks.tables import Delivery, DeliveryState, Webhook

router = api_router("Webhooks")


@router.post("/webhooks", status_code=201)
def create_webhook(work: WorkDep, body: WebhookCreate) -> WebhookWithSecret:
    """It is sent the events that happen from now on."""
    work.caller.require(Permission.ADMIN)
    return _with_secret(*service.create_webhook(work, body))


@router.get("/webhooks")
def list_webhooks(work: WorkDep, paging: PagingDep) -> Page[WebhookReply]:
    work.caller.require(Permission.ADMIN)
    keys = [Webhook.created_at, Webhook.id]
    return paging.page(work.db, select(Webhook), keys, WebhookReply.model_validate)


@router.get("/webhooks/{webhook_id}")
def get_webhook(work: WorkDep, webhook_id: UUID) -> WebhookReply:
    return WebhookReply.model_validate(_reach(work, webhook_id))


@router.patch("/webhooks/{webhook_id}")
def update_webhook(work: WorkDep, webhook_id: UUID, body: WebhookUpdate) -> WebhookReply:
    webhook = _reach(work, webhook_id)
    service.update_webhook(work, webhook, body)
    return WebhookReply.model_validate(webhook)


@router.delete("/webhooks/{webhook_id}", status_code=204)
def delete_webhook(work: WorkDep, webhook_id: UUID) -> None:
    work.db.delete(_reach(work, webhook_id))


@router.post("/webhooks/{webhook_id}/secret")
def rotate_webhook_secret(work: WorkDep, webhook_id: UUID) -> WebhookWithSecret:
    """For 24 hours, messages carry the old secret's signature too."""
    webhook = _reach(work, webhook_id)
    work.lock(webhook)
    return _with_secret(webhook, new_secret(work.runtime.cipher, webhook))


@router.post("/webhooks/{webhook_id}/ping")
def ping_webhook(work: WorkDep, webhook_id: UUID) -> Outcome:
    """Sends a signed message of type `ping` now, and tells how it went."""
    return send_ping(work.runtime, _reach(work, webhook_id))


@router.get("/webhooks/{webhook_id}/deliveries")
def list_deliveries(
    work: WorkDep, webhook_id: UUID, paging: PagingDep, state: DeliveryState | None = None
) -> Page[DeliveryReply]:
    """The last 30 days, newest first."""
    rows = select(Delivery).filter_by(webhook_id=_reach(work, webhook_id).id)
    if state:
        rows = rows.filter_by(state=state)
    return paging.page(
        work.db, rows, [Delivery.position], DeliveryReply.model_validate, descending=True
    )


@router.post("/webhooks/{webhook_id}/replay")
def replay_webhook(work: WorkDep, webhook_id: UUID, body: ReplayBody) -> ReplayReply:
    """Sends what is not yet delivered now or, with `since`, every event from then on."""
    webhook = _reach(work, webhook_id)
    if body.since:
        return ReplayReply(queued=service.replay_since(work, webhook, body.since))
    undelivered = Delivery.state != DeliveryState.DELIVERED
    return ReplayReply(queued=service.replay(work, webhook, undelivered))


@router.post("/webhooks/{webhook_id}/deliveries/{delivery_id}/replay")
def replay_delivery(work: WorkDep, webhook_id: UUID, delivery_id: UUID) -> ReplayReply:
    """Sends it again, under the same `webhook-id`."""
    if not service.replay(work, _reach(work, webhook_id), Delivery.id == delivery_id):
        raise NotFoundError("There is no such delivery.")
    return ReplayReply(queued=1)


def _reach(work: Work, webhook_id: UUID) -> Webhook:
    return work.reach(Webhook, webhook_id, Permission.ADMIN)


def _with_secret(webhook: Webhook, secret: str) -> WebhookWithSecret:
    return WebhookWithSecret(secret=secret, **dict(WebhookReply.model_validate(webhook)))
