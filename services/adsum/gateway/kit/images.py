"""Replies that are pictures."""

from typing import Any

from fastapi import Response


class JpegResponse(Response):
    media_type = "image/jpeg"


# For the decorator of a route that answers with a `JpegResponse`.
JPEG: dict[str, Any] = {
    "response_class": JpegResponse,
    "responses": {
        200: {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}
    },
}
