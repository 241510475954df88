"""Limits of size, rate and concurrency."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from math import ceil

from fastapi import Request
from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.formparsers import MultiPartParser
from starlette.types import Message

from adsum.gateway.kit.database import REQUEST_CONNECTIONS
from adsum.gateway.kit.problems import TooLargeError, TooManyRequestsError, UnavailableError
from adsum.gateway.settings import GatewaySettings

MEGABYTE = 2**20
JSON_BYTES = MEGABYTE
_MULTIPART_OVERHEAD = 2**14

# An ordinary photo then never touches the disk before it is encrypted.
MultiPartParser.spool_max_size = 6 * MEGABYTE


class Limits:
    """One gateway's counts; each replica keeps its own."""

    def __init__(self, settings: GatewaySettings) -> None:
        self.connections = asyncio.Semaphore(REQUEST_CONNECTIONS)
        # Each hash of a password takes a whole core.
        self.password_turns = asyncio.Semaphore(2)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._usual_rate = RateLimitItemPerMinute(settings.requests_a_minute)
        self._photo_turns = asyncio.Semaphore(settings.photos_at_once)
        self._photo_places = settings.photos_at_once + settings.photos_waiting

    def count(self, who: str, rate: RateLimitItem | None = None) -> None:
        rate = rate or self._usual_rate
        if not self._limiter.hit(rate, who):
            wait = max(ceil(self._limiter.get_window_stats(rate, who).reset_time - time.time()), 1)
            raise TooManyRequestsError(f"The limit is {rate}. Try again in {wait} s.", wait)

    def forget(self, who: str, rate: RateLimitItem) -> None:
        self._limiter.clear(rate, who)

    @asynccontextmanager
    async def photo_turn(self) -> AsyncIterator[None]:
        if not self._photo_places:
            raise UnavailableError("Too many photos are waiting. Try again in a moment.")
        self._photo_places -= 1
        try:
            async with self._photo_turns:
                yield
        finally:
            self._photo_places += 1


def limit_body(request: Request, limit: int) -> Request:
    """Refuse a body past the limit, whether it declares its length or not."""
    received = 0

    def check(size: int) -> None:
        if size > limit + _MULTIPART_OVERHEAD:
            raise TooLargeError(f"The upload is larger than the limit of {limit // MEGABYTE} MB.")

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return Request(request.scope, receive)
