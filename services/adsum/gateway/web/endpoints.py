"""Serves the app. It holds no data: all that it shows comes from the REST API."""

from fastapi import APIRouter, Request, Response

from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.kit.routing import OpenRoute, work_aside
from adsum.gateway.lti.platforms import frame_origins
from adsum.gateway.web.assets import Asset, load_app

router = APIRouter(route_class=OpenRoute, include_in_schema=False)

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; "
    "form-action 'none'; require-trusted-types-for 'script'; trusted-types service-worker"
)


@router.get("/")
async def get_app_page(request: Request) -> Response:
    framers = await work_aside(request, lambda work: frame_origins(work.db)) or ["'none'"]
    headers = {
        "Content-Security-Policy": f"{POLICY}; frame-ancestors {' '.join(framers)}",
        "Referrer-Policy": "no-referrer",
    }
    return _reply(request, load_app().entries["index.html"], headers)


@router.get("/sw.js")
async def get_service_worker(request: Request) -> Response:
    return _reply(request, load_app().entries["sw.js"], {})


@router.get("/manifest.webmanifest")
async def get_app_manifest(request: Request) -> Response:
    return _reply(request, load_app().entries["manifest.webmanifest"], {})


@router.get("/app/{app_version}/{app_file:path}")
async def get_app_file(request: Request, app_version: str, app_file: str) -> Response:
    app = load_app()
    # During an upgrade, another replica's file must not be cached as this version's.
    if app_version != app.version or app_file not in app.files:
        raise NotFoundError("This version of the app has no such file. Reload the page.")
    return _reply(request, app.files[app_file], {"Cache-Control": "max-age=31536000, immutable"})


def _reply(request: Request, asset: Asset, headers: dict[str, str]) -> Response:
    headers = headers | {"Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(
            asset.gzipped, 200, headers | {"Content-Encoding": "gzip"}, asset.media_type
        )
    return Response(asset.data, 200, headers, asset.media_type)
