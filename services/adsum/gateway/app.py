"""The FastAPI application."""

from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.types import ASGIApp

from adsum.gateway import features, openapi
from adsum.gateway.authentication import authenticate
from adsum.gateway.kit.limits import Limits
from adsum.gateway.kit.middleware import (
    DrainRefusedUploads,
    DropStalledUploads,
    KeepEncodedSlashes,
    PrivateReplies,
)
from adsum.gateway.kit.observation import Observe
from adsum.gateway.kit.problems import answer_errors
from adsum.gateway.kit.routing import GuardedRoute
from adsum.gateway.kit.work import Runtime


class _ObservedApp(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        # Added middleware would not see the reply to an unexpected error.
        return Observe(super().build_middleware_stack())


def create_app(runtime: Runtime) -> FastAPI:
    app = _ObservedApp(
        title="Adsum",
        version=version("adsum"),
        description=openapi.DESCRIPTION,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own pages load their scripts from a third party.
        docs_url=None,
        redoc_url=None,
    )
    app.state.runtime = runtime
    app.state.limits = Limits(runtime.settings)
    app.state.authenticate = authenticate
    routers = features.routers()
    for router in routers:
        app.include_router(router)
    for middleware in (KeepEncodedSlashes, PrivateReplies, DropStalledUploads, DrainRefusedUploads):
        app.add_middleware(middleware)
    answer_errors(app)
    generate = app.openapi

    @cache
    def document() -> dict[str, Any]:
        routes = (route for router in routers for route in router.routes)
        guarded = {route.name for route in routes if isinstance(route, GuardedRoute)}
        return openapi.complete(generate(), guarded)

    app.openapi = document  # type: ignore[method-assign]
    return app
