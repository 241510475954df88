"""Stores a reply in the transaction that did the work, so there is never one without the other.

Nothing is reserved beforehand, so a crash leaves no key stuck. Of two requests that race, the
second to store its reply is rolled back.
"""

import re
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from datetime import timedelta

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError

from adsum.gateway.idempotency.fingerprint import fingerprint, keyed_digest
from adsum.gateway.idempotency.tables import StoredReply
from adsum.gateway.kit.database import now
from adsum.gateway.kit.problems import ConflictError, InvalidError
from adsum.gateway.kit.work import Runtime, Work

HEADER, REPLAYED = "Idempotency-Key", "Idempotent-Replayed"
KEY_PATTERN = r"^[!-~]([ -~]{0,253}[!-~])?$"
KEPT = timedelta(hours=24)


async def once(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
    key = request.headers.get(HEADER)
    if key is None or request.method != "POST":
        return await handle(request)
    # The draft standard quotes the key, and most clients do not.
    key = key.strip('"')
    if not re.match(KEY_PATTERN, key):
        raise InvalidError(f"{HEADER}: give 1 to 255 ASCII characters, such as a UUID.")
    runtime: Runtime = request.app.state.runtime
    reply_id = keyed_digest(runtime.cipher, request.state.caller.id, key)
    try:
        sent = await fingerprint(request, runtime.cipher)
        async with request.app.state.limits.connections:
            if replayed := await run_in_threadpool(_replay, runtime, reply_id, sent):
                return replayed
        reply = await handle(request)
    finally:
        await request.close()
    if reply.status_code < 300 and hasattr(reply, "body"):
        # The route's work is still open here: FastAPI ends it once this returns.
        work = getattr(request.state, "work", None)
        await run_in_threadpool(_store, runtime, work, reply_id, sent, reply)
    return reply


def _replay(runtime: Runtime, reply_id: str, sent: str) -> Response | None:
    with runtime.work() as work:
        fresh = select(StoredReply).filter_by(id=reply_id).where(StoredReply.expires_at > now())
        stored = work.db.scalar(fresh)
    if stored is None:
        return None
    if stored.fingerprint != sent:
        raise InvalidError(f"This {HEADER} was used for another request. Use a new key.")
    body = runtime.cipher.open(stored.sealed_body, f"reply/{reply_id}")
    return Response(body, stored.status, {REPLAYED: "true"}, stored.media_type)


def _store(runtime: Runtime, work: Work | None, reply_id: str, sent: str, reply: Response) -> None:
    stored = StoredReply(
        id=reply_id,
        fingerprint=sent,
        status=reply.status_code,
        media_type=reply.headers.get("content-type"),
        sealed_body=runtime.cipher.seal(bytes(reply.body), f"reply/{reply_id}"),
        expires_at=now() + KEPT,
    )
    with nullcontext(work) if work else runtime.work() as work:
        expired = StoredReply.expires_at <= now()
        work.db.flush()
        work.db.execute(delete(StoredReply).filter_by(id=reply_id).where(expired))
        try:
            work.add(stored)
        except IntegrityError as error:
            raise ConflictError(
                f"A request with this {HEADER} was still running. Send it again for its reply."
            ) from error
