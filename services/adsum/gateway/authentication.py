"""Works out who sent a request. Only a bearer token counts: no cookie opens a guarded route."""

import hmac

from fastapi import Request

from adsum.gateway.accounts.callers import key_caller, signed_in_caller
from adsum.gateway.accounts.keys import KEY_PREFIX
from adsum.gateway.accounts.tokens import read_access_token
from adsum.gateway.kit.access import Caller, all_powerful
from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.problems import UnauthenticatedError
from adsum.gateway.kit.routing import runtime_of, work_aside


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
        caller = await work_aside(request, key_caller, secret_digest)
    elif sign_in_id := read_access_token(runtime.cipher, secret):
        caller = await work_aside(request, signed_in_caller, sign_in_id)
    if caller is None:
        raise UnauthenticatedError("The key or token is not valid, or has expired.")
    return caller
