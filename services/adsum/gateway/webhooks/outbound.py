"""The one client for calls that leave the gateway."""

import asyncio
import socket
import ssl
from contextlib import aclosing
from functools import cache
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any

from adsum.errors import AdsumError
from adsum.gateway.webhooks.addresses import objection
from adsum.gateway.webhooks.settings import WebhookSettings

if TYPE_CHECKING:
    import httpx

SECONDS = 20
REPLY_BYTES = 16 * 2**20
_CONNECT_SECONDS = 5


class OutboundError(AdsumError):
    """No whole reply came. The message names the host, never the URL, which may hold a token."""


def call(
    settings: WebhookSettings,
    method: str,
    url: str,
    *,
    seconds: float = SECONDS,
    reply_bytes: int = REPLY_BYTES,
    **options: Any,
) -> httpx.Response:
    """Takes `httpx.Request`'s options. Gives a reply of any status, and follows no redirect."""
    import httpx

    try:
        request = httpx.Request(method, url, **options)
        host = request.url.host
    except (httpx.InvalidURL, UnicodeError) as error:
        raise OutboundError("The address is not a valid URL.") from error
    if request.url.scheme not in ("http", "https") or not host:
        raise OutboundError("The address must start with https://.")

    async def bounded() -> httpx.Response:
        # httpx limits only each read, so a server that drips its reply could hold a call for ever.
        async with asyncio.timeout(seconds):
            return await _exchange(request, await _permitted(settings, request.url), reply_bytes)

    try:
        return asyncio.run(bounded())
    except (TimeoutError, httpx.TimeoutException) as error:
        raise OutboundError(f"{host} did not answer in time.") from error
    except (httpx.LocalProtocolError, UnicodeError, OverflowError) as error:
        raise OutboundError(f"The call to {host} is not valid HTTP.") from error
    except (httpx.HTTPError, OSError) as error:
        cause = str(error) or "the connection broke"
        raise OutboundError(f"{host} could not be reached: {cause}") from error


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


async def _permitted(settings: WebhookSettings, url: httpx.URL) -> list[str]:
    objections = {
        address: objection(ip_address(address), url.scheme, settings.outbound_networks)
        for address in await resolve(url.raw_host.decode())
    }
    if all(objections.values()):
        raise OutboundError(f"{url.host} {next(iter(objections.values()))}.")
    return [address for address, objected in objections.items() if not objected]


async def _exchange(
    request: httpx.Request, addresses: list[str], reply_bytes: int
) -> httpx.Response:
    import httpx

    # Nothing is decompressed, so a small reply cannot swell past the limit.
    request.headers.update({"Accept-Encoding": "identity", "User-Agent": "Adsum"})
    async with httpx.AsyncHTTPTransport(verify=_tls()) as transport:
        body = bytearray()
        async with aclosing(await _connect(transport, request, addresses)) as reply:
            async for chunk in reply.aiter_raw():
                body += chunk
                if len(body) > reply_bytes:
                    raise OutboundError(f"{request.url.host} sent more than {reply_bytes} bytes.")
    reply.headers.pop("Content-Encoding", None)
    return httpx.Response(
        reply.status_code, headers=reply.headers, content=bytes(body), request=request
    )


async def _connect(
    transport: httpx.AsyncHTTPTransport, request: httpx.Request, addresses: list[str]
) -> httpx.Response:
    """Goes to the very address that was checked: a second look-up could give another."""
    import httpx

    pinned = httpx.Request(
        request.method,
        request.url.copy_with(host=addresses[0]),
        headers=request.headers,
        stream=request.stream,
        extensions={
            "sni_hostname": request.url.raw_host.decode(),
            "timeout": {"connect": _CONNECT_SECONDS},
        },
    )
    try:
        return await transport.handle_async_request(pinned)
    except httpx.ConnectError, httpx.ConnectTimeout:
        if len(addresses) == 1:
            raise
    return await _connect(transport, request, addresses[1:])


@cache
def _tls() -> ssl.SSLContext:
    import httpx

    # Honours SSL_CERT_FILE, for a campus that has its own certificate authority.
    return httpx.create_ssl_context()
