"""Cookies. Only the one that holds the web app's refresh token authenticates."""

from typing import Literal

from fastapi import Request, Response

from adsum.gateway.kit.problems import ForbiddenError
from adsum.gateway.settings import GatewaySettings

CSRF_HEADER = "X-Adsum-CSRF"


def is_secure(settings: GatewaySettings) -> bool:
    return settings.public_url.startswith("https:")


def cookie_name(settings: GatewaySettings, purpose: str) -> str:
    # The prefix stops another site of the same campus domain from planting one.
    return f"__Host-adsum_{purpose}" if is_secure(settings) else f"adsum_{purpose}"


def check_own_page(request: Request) -> None:
    """Another origin can add this header only after a CORS preflight, which is never granted."""
    from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if from_elsewhere or CSRF_HEADER not in request.headers:
        raise ForbiddenError(f"With the cookie, send `{CSRF_HEADER}: 1`, from Adsum's own pages.")


def read_refresh_cookie(request: Request, settings: GatewaySettings) -> str:
    token = request.cookies.get(cookie_name(settings, "refresh"), "")
    if token:
        check_own_page(request)
    return token


def set_cookie(
    response: Response,
    settings: GatewaySettings,
    purpose: str,
    value: str,
    seconds: int,
    same_site: Literal["strict", "lax"] = "strict",
) -> None:
    name, secure = cookie_name(settings, purpose), is_secure(settings)
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite=same_site)
