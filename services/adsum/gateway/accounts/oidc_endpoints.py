from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Query, Request, Response
from fastapi.responses import RedirectResponse

from adsum.gateway.accounts import codes, cookies, oidc, sign_ins, tokens
from adsum.gateway.accounts.external import Identity, known_account
from adsum.gateway.accounts.schemas import Route
from adsum.gateway.accounts.tables import SignInCode
from adsum.gateway.accounts.throttle import CLIENT_LIMIT, client_of
from adsum.gateway.kit.problems import InvalidError, NotFoundError
from adsum.gateway.kit.routing import RuntimeDep, open_router, work_aside
from adsum.gateway.kit.work import Runtime, Work

router = open_router("Sign-in")

ATTEMPT_SECONDS = 15 * 60
_PURPOSE = "oidc"
_REDIRECTS: dict[str, Any] = {
    "status_code": 303,
    "response_class": RedirectResponse,
    "dependencies": [CLIENT_LIMIT],
}


@router.get("/auth/oidc/start", **_REDIRECTS)
async def start_oidc_sign_in(
    runtime: RuntimeDep,
    next: Route | None = None,
    redirect_uri: Annotated[str | None, Query(description="A native app's own.")] = None,
    code_challenge: Annotated[str | None, Query(pattern=r"^[A-Za-z0-9_-]{43}$")] = None,
    state: Annotated[str | None, Query(max_length=200, description="Given back.")] = None,
) -> Response:
    """Open this in a browser. It comes back with a `code` for `POST /auth/code`, or an `error`."""
    settings = runtime.settings
    if not settings.oidc_issuer:
        raise NotFoundError("No OpenID provider is set up.")
    if redirect_uri and redirect_uri not in settings.app_redirect_uris:
        raise InvalidError("redirect_uri: this is not in ADSUM_APP_REDIRECT_URIS")
    if bool(redirect_uri) != bool(code_challenge):
        raise InvalidError("A native app must give both redirect_uri and code_challenge (S256).")
    way_back = oidc.WayBack(next=next, app_uri=redirect_uri, challenge=code_challenge, state=state)
    try:
        url, attempt = await oidc.begin(settings, way_back)
    except oidc.ProviderError:
        return _go_back(runtime, way_back, error="failed")
    sealed = tokens.sealer(runtime.cipher, _PURPOSE).encrypt(attempt.model_dump_json().encode())
    response = RedirectResponse(url, 303)
    cookies.set_cookie(response, settings, _PURPOSE, sealed.decode(), ATTEMPT_SECONDS, "lax")
    return response


@router.get("/auth/oidc/callback", **_REDIRECTS)
async def finish_oidc_sign_in(
    request: Request, runtime: RuntimeDep, state: str = "", code: str = "", error: str = ""
) -> Response:
    """The redirect URI to register with the provider."""
    sealed = request.cookies.get(cookies.cookie_name(runtime.settings, _PURPOSE), "")
    content = tokens.unsealed(runtime.cipher, _PURPOSE, sealed, ATTEMPT_SECONDS)
    attempt = oidc.Attempt.model_validate_json(content) if content else None
    if attempt is None or not runtime.settings.oidc_issuer:
        return _go_back(runtime, oidc.WayBack(), error="failed")
    way_back = attempt.way_back
    if not code or state != attempt.state:
        return _go_back(runtime, way_back, error="denied" if error == "access_denied" else "failed")
    try:
        identity, email = await oidc.identify(runtime.settings, attempt, code)
    except oidc.ProviderError:
        return _go_back(runtime, way_back, error="failed")
    ours = await work_aside(request, _code_for, identity, email, way_back, client_of(request))
    if ours is None:
        return _go_back(runtime, way_back, error="no_account" if email else "unverified")
    return _go_back(runtime, way_back, code=ours)


def _code_for(
    work: Work, identity: Identity, email: str | None, way_back: oidc.WayBack, client: str
) -> str | None:
    account = known_account(work, identity, email)
    if account is None or account.disabled:
        sign_ins.refuse(work, account, "oidc", client)
        return None
    row = SignInCode(account_id=account.id, method="oidc", challenge=way_back.challenge)
    return codes.issue(work, row, codes.HANDOFF_LIFETIME)


def _go_back(runtime: Runtime, way_back: oidc.WayBack, **outcome: str) -> Response:
    if way_back.app_uri:
        given_back = {"state": way_back.state} if way_back.state else {}
        url = f"{way_back.app_uri}?{urlencode(outcome | given_back)}"
    else:
        go = "1" if "code" in outcome else None
        url = codes.sign_in_page(runtime.settings, **outcome, next=way_back.next, go=go)
    response = RedirectResponse(url, 303)
    cookies.set_cookie(response, runtime.settings, _PURPOSE, "", 0)
    return response
