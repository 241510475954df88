from fastapi import BackgroundTasks, Request, Response

from adsum.gateway.accounts import cookies, sign_ins, throttle, tokens
from adsum.gateway.accounts.schemas import (
    CodeSignIn,
    LinkRequest,
    PasswordSignIn,
    RefreshBody,
    SignInMethods,
    Tokens,
)
from adsum.gateway.accounts.tables import SignIn
from adsum.gateway.accounts.throttle import CLIENT_LIMIT, PASSWORD_LIMIT, PASSWORD_TURN, client_of
from adsum.gateway.kit.database import now
from adsum.gateway.kit.problems import UnauthenticatedError
from adsum.gateway.kit.routing import CONNECTION_TURN, RuntimeDep, open_router, work_aside
from adsum.gateway.kit.work import Runtime

router = open_router("Sign-in")


@router.get("/auth/methods")
async def get_sign_in_methods(runtime: RuntimeDep) -> SignInMethods:
    settings = runtime.settings
    label = settings.oidc_label if settings.oidc_issuer else None
    return SignInMethods(oidc=label, mail=bool(settings.smtp_host))


@router.post("/auth/password", dependencies=[PASSWORD_LIMIT, PASSWORD_TURN, CONNECTION_TURN])
def sign_in_by_password(
    request: Request, response: Response, runtime: RuntimeDep, body: PasswordSignIn
) -> Tokens:
    if body.cookie:
        cookies.check_own_page(request)
    throttle.count_guess(request, body.email)
    with runtime.work() as work:
        sign_in = sign_ins.by_password(work, body.email, body.password, client_of(request))
    if sign_in is None:
        raise UnauthenticatedError("The email or the password is wrong.")
    throttle.forgive_guesses(request, body.email)
    return _tokens(runtime, sign_in, response, body.cookie)


@router.post("/auth/link", status_code=202, response_class=Response, dependencies=[CLIENT_LIMIT])
async def ask_for_sign_in_link(
    request: Request, afterwards: BackgroundTasks, body: LinkRequest
) -> None:
    """Emails a link if the address has an account or is on a roster. The reply never says."""
    throttle.count_link(request, body.email)
    # After the reply, so that its timing does not say either.
    afterwards.add_task(work_aside, request, sign_ins.offer_link, body.email, body.next)


@router.post("/auth/code", dependencies=[CLIENT_LIMIT, CONNECTION_TURN])
def sign_in_by_code(
    request: Request, response: Response, runtime: RuntimeDep, body: CodeSignIn
) -> Tokens:
    """Spends the `code` of a sign-in link."""
    if body.cookie:
        cookies.check_own_page(request)
    with runtime.work() as work:
        sign_in = sign_ins.by_code(work, body.code, body.code_verifier, client_of(request))
    if sign_in is None:
        raise UnauthenticatedError("This link has been used or has expired. Ask for a new one.")
    return _tokens(runtime, sign_in, response, body.cookie)


@router.post("/auth/refresh", dependencies=[CONNECTION_TURN])
def refresh_tokens(
    request: Request, response: Response, runtime: RuntimeDep, body: RefreshBody
) -> Tokens:
    """Gives new tokens. A spent refresh token, sent after more than a minute, ends the sign-in."""
    token = body.refresh_token or cookies.read_refresh_cookie(request, runtime.settings)
    with runtime.work() as work:
        sign_in = sign_ins.refresh(work, token, client_of(request))
    if sign_in is None:
        raise UnauthenticatedError("You are signed out. Sign in again.")
    return _tokens(runtime, sign_in, response, in_cookie=not body.refresh_token)


@router.post("/auth/sign-out", status_code=204, dependencies=[CONNECTION_TURN])
def sign_out(request: Request, response: Response, runtime: RuntimeDep, body: RefreshBody) -> None:
    """Its access tokens stop working at once."""
    token = body.refresh_token or cookies.read_refresh_cookie(request, runtime.settings)
    with runtime.work() as work:
        sign_ins.sign_out(work, token)
    if token and not body.refresh_token:
        cookies.set_cookie(response, runtime.settings, "refresh", "", 0)


def _tokens(runtime: Runtime, sign_in: SignIn, response: Response, in_cookie: bool) -> Tokens:
    refresh_token = tokens.refresh_token(runtime.cipher, sign_in)
    if in_cookie:
        seconds = int((sign_in.expires_at - now()).total_seconds())
        cookies.set_cookie(response, runtime.settings, "refresh", refresh_token, seconds)
    return Tokens(
        access_token=tokens.access_token(runtime.cipher, sign_in),
        expires_in=tokens.ACCESS_SECONDS,
        refresh_token=None if in_cookie else refresh_token,
    )
