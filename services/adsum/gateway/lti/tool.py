"""How Adsum describes itself to an LMS."""

from typing import Any
from urllib.parse import urlsplit

from adsum.gateway.lti.client import SCOPES
from adsum.gateway.lti.schemas import ToolReply
from adsum.gateway.settings import GatewaySettings


def tool_of(settings: GatewaySettings) -> ToolReply:
    base = f"{settings.public_url.rstrip('/')}/lti"
    return ToolReply(
        login_url=f"{base}/login",
        launch_url=f"{base}/launch",
        jwks_url=f"{base}/jwks",
        canvas_config_url=f"{base}/canvas.json",
        scopes=SCOPES,
    )


def canvas_config(tool: ToolReply) -> dict[str, Any]:
    link = {"message_type": "LtiResourceLinkRequest", "target_link_uri": tool.launch_url}
    placement = link | {"placement": "course_navigation", "text": "Attendance", "enabled": True}
    return {
        "title": "Adsum",
        "description": "Class attendance from one photo",
        "oidc_initiation_url": tool.login_url,
        "target_link_uri": tool.launch_url,
        "public_jwk_url": tool.jwks_url,
        "scopes": tool.scopes,
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "domain": urlsplit(tool.launch_url).netloc,
                "privacy_level": "public",
                "settings": {"text": "Attendance", "placements": [placement]},
            }
        ],
    }
