"""Tells a retry from another request."""

import hashlib
import hmac
import json

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from adsum.gateway.kit.cipher import Cipher, digest


def keyed_digest(cipher: Cipher, *parts: object) -> str:
    # Keyed, because a body may hold a password that a plain hash would let someone guess.
    return hmac.digest(cipher.key_for("idempotency"), json.dumps(parts).encode(), "sha256").hex()


async def fingerprint(request: Request, cipher: Cipher) -> str:
    """The request keeps the body that is read here, so its route can read it too."""
    body: object
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        # By its fields, because a client picks a new boundary each time.
        fields = sorted((await request.form()).multi_items(), key=lambda field: field[0])
        body = await run_in_threadpool(lambda: [(name, _value(each)) for name, each in fields])
    else:
        body = digest(await request.body())
    return keyed_digest(
        cipher, request.scope["path"], sorted(request.query_params.multi_items()), body
    )


def _value(field: UploadFile | str) -> object:
    if isinstance(field, str):
        return field
    content = hashlib.file_digest(field.file, "sha256").hexdigest()  # type: ignore[call-overload]
    field.file.seek(0)
    return field.filename, content
