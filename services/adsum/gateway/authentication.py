"""Works out who sent a request."""

import hmac

from fastapi import Request

from adsum.gateway.kit.access import Caller, all_powerful
from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.problems import UnauthenticatedError
from adsum.gateway.kit.routing import runtime_of


async def authenticate(request: Request) -> Caller:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not key.strip():
        raise UnauthenticatedError("Send a key, as `Authorization: Bearer KEY`.")
    runtime = await runtime_of(request)
    if not hmac.compare_digest(digest(key.strip().encode("latin-1")), runtime.admin_key_digest):
        raise UnauthenticatedError("The key is not valid.")
    return all_powerful("admin key")
