"""OpenID Connect's code flow, with PKCE, through Authlib."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from pydantic import BaseModel

from adsum.errors import AdsumError
from adsum.gateway.accounts.external import Identity
from adsum.gateway.settings import GatewaySettings

log = logging.getLogger(__name__)


class ProviderError(AdsumError):
    pass


class WayBack(BaseModel):
    """Where a sign-in ends: at a route of the web app, or in a native app."""

    next: str | None = None
    app_uri: str | None = None
    challenge: str | None = None
    state: str | None = None


class Attempt(BaseModel):
    """What the browser must bring back from the provider, to show that it began this sign-in."""

    state: str
    nonce: str
    code_verifier: str
    way_back: WayBack


async def begin(settings: GatewaySettings, way_back: WayBack) -> tuple[str, Attempt]:
    """The provider's URL to send the browser to."""
    with _talking_to_the_provider():
        made = await _client(settings).create_authorization_url(_callback(settings))
    return made["url"], Attempt.model_validate(made | {"way_back": way_back})


async def identify(
    settings: GatewaySettings, attempt: Attempt, code: str
) -> tuple[Identity, str | None]:
    """Who they are, and their address if the provider has verified it."""
    client = _client(settings)
    with _talking_to_the_provider():
        token = await client.fetch_access_token(
            _callback(settings), code=code, code_verifier=attempt.code_verifier
        )
        claims = await client.parse_id_token(token, attempt.nonce)
        if not claims:
            raise ProviderError("The provider sent no ID token.")
        identity = Identity(claims["iss"], str(claims["sub"]))
        # The standard lets a provider keep these out of the ID token.
        is_complete = "email" in claims and _verification(claims) is not None
        if not is_complete and "userinfo_endpoint" in client.server_metadata:
            claims = await client.userinfo(token=token | {"userinfo": claims})
    return identity, claims.get("email") if _verification(claims) in (True, "true") else None


def _verification(claims: Mapping[str, object]) -> object:
    """Entra ID has a claim of its own for this, and some providers send the value as text."""
    return claims.get("email_verified", claims.get("xms_edov"))


def _callback(settings: GatewaySettings) -> str:
    return f"{settings.public_url.rstrip('/')}/v1/auth/oidc/callback"


def _client(settings: GatewaySettings) -> Any:
    secret = settings.oidc_client_secret and settings.oidc_client_secret.get_secret_value()
    return _client_for(settings.oidc_issuer, settings.oidc_client_id, secret)


@cache
def _client_for(issuer: str, client_id: str, client_secret: str) -> Any:
    """Kept, for it holds the provider's metadata and keys."""
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=client_secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 10},
    )


@contextmanager
def _talking_to_the_provider() -> Iterator[None]:
    from authlib.common.errors import AuthlibBaseError
    from httpx2 import HTTPError

    try:
        yield
    except (AuthlibBaseError, HTTPError, ValueError) as error:
        # The provider's description of an error may name the person; its code does not.
        cause = error.error if isinstance(error, AuthlibBaseError) else type(error).__name__
        log.warning("Signing in with the OpenID provider failed: %s", cause)
        raise ProviderError("The OpenID provider failed.") from error
