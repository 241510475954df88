"""Works out who sent a request. Only a bearer token counts: no cookie opens a guarded route."""

import hmac
from collections.abc import Callable
from functools import partial

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import orm

from adsum.gateway.accounts.callers import key_caller, signed_in_caller
from adsum.gateway.accounts.keys import KEY_PREFIX
from adsum.gateway.accounts.tokens import read_access_token
from adsum.gateway.kit.access import Caller, all_powerful
from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.problems import UnauthenticatedError
from adsum.gateway.kit.routing import limits_of, runtime_of


async def authenticate(request: Request) -> Caller:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    secret = secret.strip()
    if scheme.lower() != "bearer" or not secret:
        raise UnauthenticatedError("Send a key or an access token, as `Authorization: Bearer KEY`.")
    runtime = await runtime_of(request)
    secret_digest = digest(secret.encode("latin-1"))
    caller = None
    if hmac.compare_digest(secret_digest, runtime.admin_key_digest):
        caller = all_powerful("admin key")
    elif secret.startswith(KEY_PREFIX):
        caller = await _look_up(request, partial(key_caller, key_digest=secret_digest))
    elif sign_in_id := read_access_token(runtime.cipher, secret):
        caller = await _look_up(request, partial(signed_in_caller, sign_in_id=sign_in_id))
    if caller is None:
        raise UnauthenticatedError("The key or token is not valid, or has expired.")
    return caller


async def _look_up(request: Request, find: Callable[[orm.Session], Caller | None]) -> Caller | None:
    runtime = await runtime_of(request)

    def in_a_thread() -> Caller | None:
        with runtime.work() as work:
            return find(work.db)

    async with limits_of(request).connections:
        return await run_in_threadpool(in_a_thread)
