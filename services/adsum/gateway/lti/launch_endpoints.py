"""What an LMS and its users' browsers call. None of it takes a key."""

from typing import Annotated, Any
from urllib.parse import urlencode, urlsplit

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from adsum.errors import AdsumError
from adsum.gateway.kit.problems import ForbiddenError, RefusalError
from adsum.gateway.kit.routing import CONNECTION_TURN, Handler, OpenRoute, RuntimeDep, limits_of
from adsum.gateway.kit.work import Runtime
from adsum.gateway.lti.admission import admit
from adsum.gateway.lti.browser import State, keep_in_cookie
from adsum.gateway.lti.keys import published_keys
from adsum.gateway.lti.pages import page
from adsum.gateway.lti.platforms import enabled_platform, origins_of, platform_calling
from adsum.gateway.lti.schemas import KeySet, origin_of
from adsum.gateway.lti.tables import Platform
from adsum.gateway.lti.tokens import AGAIN, verified
from adsum.gateway.lti.tool import canvas_config, tool_of
from adsum.gateway.webhooks.outbound import OutboundError

_OPENING = "Opening…"


class PageRoute(OpenRoute):
    """A person reads its refusals, so they are pages."""

    async def serve(self, request: Request, handle: Handler) -> Response:
        limits_of(request).count(f"lti {request.client and request.client.host}")
        try:
            return await super().serve(request, handle)
        except RequestValidationError:
            return page(f"This is not an LTI 1.3 launch. {AGAIN}", 400)
        except OutboundError as error:
            return page(f"The LMS's keys could not be fetched. {error}", 503)
        except AdsumError as error:
            return page(str(error), error.status if isinstance(error, RefusalError) else 422)


class Login(BaseModel):
    iss: str
    login_hint: str
    client_id: str | None = None
    lti_message_hint: str | None = None
    lti_storage_target: str | None = None


class LaunchForm(BaseModel):
    state: str = ""
    id_token: str = ""
    error: str = ""
    lti_storage_target: str = ""
    # Added by launch.js.
    secret: str = ""


router = APIRouter(
    prefix="/lti", route_class=PageRoute, include_in_schema=False, dependencies=[CONNECTION_TURN]
)


@router.get("/login")
def lti_login(request: Request, runtime: RuntimeDep, login: Annotated[Login, Query()]) -> Response:
    with runtime.work() as work:
        platform = platform_calling(work, login.iss, login.client_id or None)
    state, secret = State.new(platform.id)
    authorize = _authorization_url(runtime, platform, login, state)
    if _is_framed(request):
        again = urlencode(login.model_dump(exclude_none=True, exclude={"lti_storage_target"}))
        return page(
            _OPENING,
            key=state.key,
            secret=secret,
            authorize=authorize,
            storage=_storage(platform, login.lti_storage_target),
            origins=origins_of(platform),
            new_window=f"?{again}",
        )
    response = RedirectResponse(authorize, 302)
    keep_in_cookie(response, state, secret, runtime.settings.public_url.startswith("https:"))
    return response


@router.post("/login")
def lti_login_by_form(
    request: Request, runtime: RuntimeDep, login: Annotated[Login, Form()]
) -> Response:
    return lti_login(request, runtime, login)


@router.post("/launch")
def lti_launch(
    request: Request, runtime: RuntimeDep, form: Annotated[LaunchForm, Form()]
) -> Response:
    if form.error:
        raise ForbiddenError(f"The LMS did not sign you in ({form.error[:40]}). {AGAIN}")
    state = State.read(form.state)
    with runtime.work() as work:
        platform = enabled_platform(work, state.platform_id)
    # Another site could post a launch with its secret, to sign a visitor in as someone else.
    from_our_page = request.headers.get("sec-fetch-site") == "same-origin"
    secret = request.cookies.get(state.key) or (form.secret if from_our_page else "")
    if not secret and not form.secret and _is_framed(request):
        fields = form.model_dump(include={"state", "id_token"})
        storage = _storage(platform, form.lti_storage_target)
        return page(_OPENING, key=state.key, form=fields, storage=storage)
    state.check(secret)
    launch = verified(runtime.settings, platform, form.id_token, state.nonce)
    response = RedirectResponse(admit(runtime, platform, launch, state.nonce), 303)
    response.delete_cookie(state.key, path=request.url.path)
    return response


@router.get("/jwks")
def lti_key_set(runtime: RuntimeDep) -> KeySet:
    with runtime.work() as work:
        return KeySet(keys=published_keys(work))


@router.get("/canvas.json")
def lti_canvas_config(runtime: RuntimeDep) -> dict[str, Any]:
    return canvas_config(tool_of(runtime.settings))


def _authorization_url(runtime: Runtime, platform: Platform, login: Login, state: State) -> str:
    fields = login.model_dump(include={"login_hint", "lti_message_hint"}, exclude_none=True) | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": tool_of(runtime.settings).launch_url,
        "state": state.text,
        "nonce": state.nonce,
    }
    joint = "&" if urlsplit(platform.authorization_url).query else "?"
    return f"{platform.authorization_url}{joint}{urlencode(fields)}"


def _is_framed(request: Request) -> bool:
    return request.headers.get("sec-fetch-dest") in ("iframe", "frame")


def _storage(platform: Platform, target: str | None) -> dict[str, str | None]:
    return {"target": target, "origin": origin_of(platform.authorization_url)}
