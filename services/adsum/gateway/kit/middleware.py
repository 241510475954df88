"""What happens around every request."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from adsum.gateway.kit.problems import RefusalError

_DRAIN_SECONDS = 0.7


class HttpMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.handle if scope["type"] == "http" else self.app)(scope, receive, send)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        raise NotImplementedError


class KeepEncodedSlashes(HttpMiddleware):
    """Lets an id such as `CS/2027/014` be one segment of a path; `StudentIdPath` decodes it."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        segments = (unquote(segment) for segment in scope["raw_path"].split(b"/"))
        scope["path"] = "/".join(part.replace("%", "%25").replace("/", "%2F") for part in segments)
        await self.app(scope, receive, send)


class PrivateReplies(HttpMiddleware):
    """Keeps records and faces out of caches, and stops a browser guessing a reply's type."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_privately(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Cache-Control", "no-store")
                headers.setdefault("X-Content-Type-Options", "nosniff")
            await send(message)

        await self.app(scope, receive, send_privately)


class DrainRefusedUploads(HttpMiddleware):
    """Discards a refused body for a moment: most clients read no reply until they have sent it."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        sending = "expect" not in Headers(scope=scope)

        async def watched_receive() -> Message:
            nonlocal sending
            message = await receive()
            sending = message.get("more_body", False)
            return message

        async def send_after_draining(message: Message) -> None:
            if sending and message.get("status", 0) >= 400:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_DRAIN_SECONDS):
                        while sending:
                            await watched_receive()
            await send(message)

        await self.app(scope, watched_receive, send_after_draining)


class _StalledError(RefusalError):
    status = 408
    headers: Mapping[str, str] = {"Connection": "close"}


class DropStalledUploads(HttpMiddleware):
    """Frees what a body holds once its sender has gone quiet. A slow one may take its time."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        patience = scope["app"].state.runtime.settings.upload_stall_seconds

        async def receive_in_time() -> Message:
            nonlocal patience
            try:
                async with asyncio.timeout(patience):
                    message = await receive()
            except TimeoutError:
                raise _StalledError(f"No more of the upload came for {patience:g} s.") from None
            if not message.get("more_body"):
                patience = None
            return message

        await self.app(scope, receive_in_time, send)
