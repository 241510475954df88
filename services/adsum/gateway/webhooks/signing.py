"""Secrets and signatures, as Standard Webhooks lays them down."""

import hmac
import secrets
from base64 import b64encode
from datetime import timedelta
from uuid import UUID

from adsum.gateway.kit.cipher import Cipher
from adsum.gateway.kit.database import now
from adsum.gateway.webhooks.tables import Webhook

OVERLAP = timedelta(hours=24)


def new_secret(cipher: Cipher, webhook: Webhook) -> str:
    """The secret before it goes on signing for a day, so the receiver can change at leisure."""
    secret = secrets.token_bytes(32)
    webhook.sealed_old_secret, webhook.old_secret_until = webhook.sealed_secret, now() + OVERLAP
    webhook.sealed_secret = cipher.seal(secret, _place(webhook))
    return f"whsec_{b64encode(secret).decode()}"


def signed_headers(
    cipher: Cipher, webhook: Webhook, message_id: UUID, body: bytes
) -> dict[str, str]:
    moment, sealed = now(), [webhook.sealed_secret]
    if webhook.sealed_old_secret and webhook.old_secret_until and moment < webhook.old_secret_until:
        sealed.append(webhook.sealed_old_secret)
    timestamp = str(int(moment.timestamp()))
    signed = f"{message_id}.{timestamp}.".encode() + body
    digests = (hmac.digest(cipher.open(each, _place(webhook)), signed, "sha256") for each in sealed)
    return {
        "content-type": "application/json",
        "webhook-id": str(message_id),
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{b64encode(each).decode()}" for each in digests),
    }


def _place(webhook: Webhook) -> str:
    return f"webhook/{webhook.id}"
