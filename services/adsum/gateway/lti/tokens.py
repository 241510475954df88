"""Checks that a launch comes from its platform, is fresh, and is for this browser."""

import time
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import ValidationError

from adsum.gateway.kit.problems import ForbiddenError
from adsum.gateway.lti.client import parsed
from adsum.gateway.lti.messages import Launch
from adsum.gateway.lti.schemas import KeySet
from adsum.gateway.lti.tables import Platform
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.webhooks.outbound import call

if TYPE_CHECKING:
    from joserfc.jwk import RSAKey

# Whatever its own expiry says. A used nonce need be remembered only this long.
LONGEST_LIFE = timedelta(minutes=10)
AGAIN = "Open Adsum from your course again."
_CLOCK_SKEW = 60
_KEYS_KEPT = 600
# Forged launches cannot make Adsum ask a platform for its keys more often than this.
_KEYS_FRESH = 5


class _Fetched(NamedTuple):
    at: float
    keys: list[dict[str, Any]]


_key_sets: dict[str, _Fetched] = {}


def verified(settings: GatewaySettings, platform: Platform, token: str, nonce: str) -> Launch:
    claims = _signed_claims(settings, platform, token)
    _check_claims(platform, claims, nonce)
    try:
        launch = Launch.model_validate(claims)
    except ValidationError as error:
        claim = error.errors()[0]["loc"][0]
        raise ForbiddenError(f"The launch lacks a usable claim `{claim}`.") from error
    if (launch.version, launch.message_type) != ("1.3.0", "LtiResourceLinkRequest"):
        raise ForbiddenError("Adsum opens from a plain LTI 1.3 link. It has no content to select.")
    if launch.deployment_id not in platform.deployment_ids:
        raise ForbiddenError(
            f"The deployment {launch.deployment_id!r} is not registered. An Adsum administrator "
            "can add it to this LMS's deployment ids."
        )
    return launch


def _signed_claims(settings: GatewaySettings, platform: Platform, token: str) -> dict[str, Any]:
    from joserfc import jws, jwt
    from joserfc.errors import JoseError

    registry = jws.JWSRegistry(algorithms=["RS256", "RS384", "RS512"], strict_check_header=False)
    try:
        key_id = jws.extract_compact(token.encode()).headers().get("kid")
        return jwt.decode(token, _key(settings, platform, key_id), registry=registry).claims
    except (JoseError, ValueError, TypeError, AttributeError) as error:
        raise ForbiddenError("The launch does not carry its LMS's signature.") from error


def _check_claims(platform: Platform, claims: dict[str, Any], nonce: str) -> None:
    from joserfc import jwt
    from joserfc.errors import ExpiredTokenError, JoseError

    expected = jwt.JWTClaimsRegistry(
        leeway=_CLOCK_SKEW,
        iss={"essential": True, "value": platform.issuer},
        aud={"essential": True, "value": platform.client_id},
        azp={"value": platform.client_id},
        nonce={"essential": True, "value": nonce},
        iat={"essential": True},
        exp={"essential": True},
    )
    expired = ForbiddenError(f"This launch has expired. {AGAIN}")
    try:
        expected.validate({name: value for name, value in claims.items() if value is not None})
    except ExpiredTokenError as error:
        raise expired from error
    except JoseError as error:
        raise ForbiddenError(f"The launch is not valid here. {error.description}.") from error
    if time.time() - claims["iat"] > LONGEST_LIFE.total_seconds():
        raise expired


def _key(settings: GatewaySettings, platform: Platform, key_id: object) -> RSAKey:
    from joserfc.jwk import RSAKey

    # An unknown key may be a new one, so the second round takes only a fresh list.
    for oldest in (_KEYS_KEPT, _KEYS_FRESH):
        fetched = _key_sets.get(platform.jwks_url)
        if fetched is None or time.monotonic() - fetched.at > oldest:
            reply = call(settings, "GET", platform.jwks_url, seconds=8, reply_bytes=2**20)
            keys = parsed(reply, KeySet, "its keys").keys
            fetched = _key_sets[platform.jwks_url] = _Fetched(time.monotonic(), keys)
        for key in fetched.keys:
            if key.get("kid") == key_id:
                return RSAKey.import_key(key)
    raise ForbiddenError("The launch's signature is by a key that its LMS does not publish.")
