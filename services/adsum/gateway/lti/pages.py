"""The few pages that a launch passes through."""

import json
import secrets
from html import escape
from importlib.resources import files
from string import Template

from fastapi.responses import HTMLResponse


def page(message: str, status: int = 200, **step: object) -> HTMLResponse:
    """With a `step`, launch.js carries it out. Any site may frame these: they show no record."""
    nonce, here = secrets.token_urlsafe(16), files(__package__)
    html = Template((here / "launch.html").read_text("utf-8")).substitute(
        message=escape(message),
        step=escape(json.dumps(step)),
        nonce=nonce,
        script=(here / "launch.js").read_text("utf-8") if step else "",
    )
    policy = f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'"
    return HTMLResponse(html, status, {"Content-Security-Policy": f"{policy}; base-uri 'none'"})
