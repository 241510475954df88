"""Gives each request an id, a line in the log and a time in the metrics."""

import logging
import re
import time
from http import HTTPMethod
from uuid import uuid4

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import Message, Receive, Scope, Send

from adsum.gateway.kit.metrics import REQUEST_SECONDS
from adsum.gateway.kit.middleware import HttpMiddleware
from adsum.logs import request_id

# A proxy's id is kept. Free text is not, since it would go into the log.
_ID = re.compile(r"[0-9a-f-]{32,36}")
_PROBES = ("/healthz", "/readyz")

log = logging.getLogger("adsum.requests")


class Observe(HttpMiddleware):
    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("x-request-id", "")
        own_id = given if _ID.fullmatch(given) else uuid4().hex
        # Each request has a task of its own. Left set, the id reaches the server's error log too.
        request_id.set(own_id)
        began = time.perf_counter()

        async def send_observed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Request-ID"] = own_id
                _record(scope, message["status"], time.perf_counter() - began)
            await send(message)

        await self.app(scope, receive, send_observed)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, since the path itself may hold a student's id.
    route = getattr(scope.get("route"), "path", "unmatched")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    if route not in _PROBES:
        REQUEST_SECONDS.labels(method, route, status).observe(seconds)
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000)}
        log.info("Request", extra={"fields": fields})
