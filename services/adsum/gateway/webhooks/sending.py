"""One attempt at one message."""

from uuid import UUID, uuid4

from pydantic_core import to_json

from adsum.gateway.kit.database import now
from adsum.gateway.kit.work import Runtime
from adsum.gateway.webhooks.outbound import OutboundError, call
from adsum.gateway.webhooks.schemas import Outcome
from adsum.gateway.webhooks.signing import signed_headers
from adsum.gateway.webhooks.tables import Webhook

SECONDS = 15


def send(runtime: Runtime, webhook: Webhook, message_id: UUID, body: bytes) -> Outcome:
    headers = signed_headers(runtime.cipher, webhook, message_id, body)
    try:
        reply = call(
            runtime.settings, "POST", webhook.url, content=body, headers=headers, seconds=SECONDS
        )
    except OutboundError as error:
        return Outcome(status=None, problem=str(error))
    problem = None if reply.is_success else f"The receiver answered {reply.status_code}."
    if problem and reply.is_redirect:
        problem += " Redirects are not followed: give the final address."
    return Outcome(status=reply.status_code, problem=problem)


def send_ping(runtime: Runtime, webhook: Webhook) -> Outcome:
    message_id = uuid4()
    body = {"id": message_id, "type": "ping", "timestamp": now(), "data": {}}
    return send(runtime, webhook, message_id, to_json(body))
