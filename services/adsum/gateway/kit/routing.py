"""Routers whose routes know their caller before they read a body, and what routes depend on."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import partial
from typing import Annotated, Any, Concatenate
from urllib.parse import unquote

from fastapi import APIRouter, Depends, File, Path, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import BeforeValidator

from adsum.gateway.audit.requests import RequestAudit
from adsum.gateway.idempotency.replay import once
from adsum.gateway.kit.fields import StudentId
from adsum.gateway.kit.forms import check_form
from adsum.gateway.kit.limits import JSON_BYTES, Limits, limit_body
from adsum.gateway.kit.work import Runtime, Work

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

_body_limits: dict[Callable[..., Any], int] = {}


def takes_up_to[Endpoint: Callable[..., Any]](size: int) -> Callable[[Endpoint], Endpoint]:
    """Raise an endpoint's limit on its body, in bytes. Goes below the route's decorator."""

    def mark(endpoint: Endpoint) -> Endpoint:
        _body_limits[endpoint] = size
        return endpoint

    return mark


class OpenRoute(APIRoute):
    """A route that anyone may call."""

    def limited(self, request: Request) -> Request:
        return limit_body(request, _body_limits.get(self.endpoint, JSON_BYTES))

    async def serve(self, request: Request, handle: Handler) -> Response:
        return await handle(self.limited(request))

    def get_route_handler(self) -> Handler:
        return partial(self.serve, handle=super().get_route_handler())


class GuardedRoute(OpenRoute):
    """FastAPI reads a body before it resolves dependencies, too late to refuse a stranger's."""

    async def serve(self, request: Request, handle: Handler) -> Response:
        caller = request.state.caller = await request.app.state.authenticate(request)
        limits_of(request).count(caller.id)
        request = self.limited(request)
        audit = request.state.audit = RequestAudit(self, request)

        async def audited(request: Request) -> Response:
            response = await handle(request)
            await audit.finish(response)
            return response

        return await once(request, audited)


def api_router(tag: str) -> APIRouter:
    checks = [Depends(check_form)]
    return APIRouter(prefix="/v1", tags=[tag], route_class=GuardedRoute, dependencies=checks)


def open_router(tag: str) -> APIRouter:
    """For routes that anyone may call."""
    return APIRouter(prefix="/v1", tags=[tag], route_class=OpenRoute)


def limits_of(request: Request) -> Limits:
    limits: Limits = request.app.state.limits
    return limits


async def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


RuntimeDep = Annotated[Runtime, Depends(runtime_of)]


async def work_aside[**Arguments, Result](
    request: Request,
    function: Callable[Concatenate[Work, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """For async code: runs a function in a transaction of its own, off the event loop."""
    runtime = await runtime_of(request)

    def in_a_thread() -> Result:
        with runtime.work() as work:
            return function(work, *args, **kwargs)

    async with limits_of(request).connections:
        return await run_in_threadpool(in_a_thread)


async def _connection_turn(request: Request) -> AsyncIterator[None]:
    # Waiting here holds no thread. Waiting in the pool would, and could starve the requests that
    # need one to give their connection back.
    async with limits_of(request).connections:
        yield


async def _photo_turn(request: Request) -> AsyncIterator[None]:
    async with limits_of(request).photo_turn():
        yield


def _work(
    request: Request,
    runtime: RuntimeDep,
    _: Annotated[None, Depends(_connection_turn, scope="function")],
) -> Iterator[Work]:
    with runtime.work(request.state.caller) as work:
        request.state.work = work
        request.state.audit.join(work)
        yield work


# The scope makes it commit before the reply is sent.
WorkDep = Annotated[Work, Depends(_work, scope="function")]
# For the `dependencies` of a route that decodes photos.
PHOTO_TURN = Depends(_photo_turn, scope="function")
# For those of a route that opens its own work.
CONNECTION_TURN = Depends(_connection_turn, scope="function")
Upload = Annotated[UploadFile, File()]
StudentIdPath = Annotated[StudentId, BeforeValidator(lambda text: unquote(text)), Path()]
