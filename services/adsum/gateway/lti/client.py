"""Calls to a platform's services."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin
from uuid import uuid4

from pydantic import TypeAdapter, ValidationError

from adsum.gateway.kit.work import Runtime
from adsum.gateway.lti.keys import sign
from adsum.gateway.lti.messages import SPEC, Message
from adsum.gateway.lti.schemas import origin_of
from adsum.gateway.lti.tables import Platform
from adsum.gateway.webhooks.outbound import OutboundError, call

if TYPE_CHECKING:
    import httpx


MEMBERS_SCOPE = f"{SPEC}/lti-nrps/scope/contextmembership.readonly"
LINE_ITEM_SCOPE = f"{SPEC}/lti-ags/scope/lineitem"
SCORE_SCOPE = f"{SPEC}/lti-ags/scope/score"
SCOPES = [MEMBERS_SCOPE, LINE_ITEM_SCOPE, SCORE_SCOPE]


class PlatformError(OutboundError):
    """The LMS answered, but not as it should."""


class _Token(Message):
    access_token: str


def parsed[Parsed](reply: httpx.Response, kind: type[Parsed], what: str) -> Parsed:
    if not reply.is_success:
        raise PlatformError(f"The LMS answered {reply.status_code} when asked for {what}.")
    try:
        return TypeAdapter(kind).validate_json(reply.content)
    except ValidationError as error:
        raise PlatformError(f"The LMS's reply is not {what} as LTI defines it.") from error


class Client:
    """Holds one access token, so it serves one short run of calls."""

    def __init__(self, runtime: Runtime, platform: Platform, scopes: list[str]) -> None:
        self._settings = runtime.settings
        moment = int(time.time())
        claims = {
            "iss": platform.client_id,
            "sub": platform.client_id,
            "aud": platform.token_audience or platform.token_url,
            # An LMS whose clock is a little behind would refuse a token from its future.
            "iat": moment - 5,
            "exp": moment + 60,
            "jti": str(uuid4()),
        }
        with runtime.work() as work:
            assertion = sign(work, claims)
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": assertion,
            "scope": " ".join(scopes),
        }
        reply = call(self._settings, "POST", platform.token_url, data=form)
        token = parsed(reply, _Token, "an access token").access_token
        self._authorization = {"Authorization": f"Bearer {token}"}

    def get(self, url: str, media_type: str) -> httpx.Response:
        headers = self._authorization | {"Accept": media_type}
        return call(self._settings, "GET", url, headers=headers)

    def post(self, url: str, media_type: str, body: dict[str, Any]) -> httpx.Response:
        headers = self._authorization | {"Content-Type": media_type}
        return call(self._settings, "POST", url, headers=headers, json=body)

    def pages(self, url: str, media_type: str, seconds: float) -> Iterator[httpx.Response]:
        until, seen = time.monotonic() + seconds, {url}
        while True:
            yield (reply := self.get(url, media_type))
            if "next" not in reply.links:
                return
            following = urljoin(url, reply.links["next"]["url"])
            if following in seen or origin_of(following) != origin_of(url):
                raise PlatformError("The LMS's next page is one it has sent, or on another site.")
            if time.monotonic() > until:
                raise PlatformError(f"The LMS's list did not end within {seconds:g} s.")
            seen.add(url := following)
