"""The keys with which Adsum proves itself to a platform.

Three are published: the next, the one in use and the last. So a platform that caches them knows a
key before it is used, and still knows it for a while after.
"""

from typing import Any

from sqlalchemy import delete, select

from adsum.gateway.kit.database import insert_new
from adsum.gateway.kit.work import Work
from adsum.gateway.lti.tables import ToolKey

_PUBLISHED = 3


def published_keys(work: Work) -> list[dict[str, Any]]:
    return [key.public for key in _newest_first(work)]


def rotate_keys(work: Work) -> None:
    newest = _newest_first(work)[0].number + 1
    _make(work, newest)
    work.db.execute(delete(ToolKey).where(ToolKey.number <= newest - _PUBLISHED))


def sign(work: Work, claims: dict[str, Any]) -> str:
    from joserfc import jwt
    from joserfc.jwk import RSAKey

    key = _newest_first(work)[1]
    pem = work.runtime.cipher.open(key.sealed_private, f"lti-key/{key.number}")
    return jwt.encode({"alg": "RS256", "kid": key.public["kid"]}, claims, RSAKey.import_key(pem))


def _newest_first(work: Work) -> list[ToolKey]:
    ordered = select(ToolKey).order_by(ToolKey.number.desc())
    if keys := list(work.db.scalars(ordered)):
        return keys
    _make(work, 1, 2)
    return list(work.db.scalars(ordered))


def _make(work: Work, *numbers: int) -> None:
    from joserfc.jwk import RSAKey

    rows = []
    for number in numbers:
        key = RSAKey.generate_key(2048, {"alg": "RS256", "use": "sig"}, auto_kid=True)
        sealed = work.runtime.cipher.seal(key.as_pem(private=True), f"lti-key/{number}")
        public = key.as_dict(private=False)
        rows.append({"number": number, "public": public, "sealed_private": sealed})
    insert_new(work.db, ToolKey, rows)
