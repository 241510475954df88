"""Replies that are pictures."""

from typing import Annotated, Any

from fastapi import Query, Response

MaxSide = Annotated[
    int | None, Query(ge=16, le=100_000, description="Shrinks it to fit this many pixels.")
]


class JpegResponse(Response):
    media_type = "image/jpeg"


# For the decorator of a route that answers with a `JpegResponse`.
JPEG: dict[str, Any] = {
    "response_class": JpegResponse,
    "responses": {
        200: {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}
    },
}
