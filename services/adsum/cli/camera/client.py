"""The camera's side of the REST API."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import httpx
import numpy as np

from adsum.errors import AdsumError
from adsum.vision.arrays import Floats


class OutageError(AdsumError):
    """It may work if it is tried again."""


class RefusedError(AdsumError):
    pass


class Client:
    def __init__(self, url: str, key: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise AdsumError("The gateway's address must start with https:// or http://.")
        if not (key := key.strip()).isascii() or not key.isprintable() or not key:
            raise AdsumError("Set ADSUM_API_KEY to a key with the permissions `read` and `attend`.")
        headers = {"Authorization": f"Bearer {key}"}
        self._http = httpx.Client(base_url=f"{url.rstrip('/')}/v1", headers=headers, timeout=30)

    def call(self, method: str, path: str, **options: Any) -> Any:
        try:
            reply = self._http.request(method, path, **options)
        except httpx.TransportError as error:
            raise OutageError(f"The gateway cannot be reached: {error}.") from error
        try:
            body = reply.json()
            if reply.is_success:
                return body
            cause = body["detail"]
        except ValueError, KeyError, TypeError:
            cause = f"The answer ({reply.status_code}) is not from an Adsum gateway."
        passing = reply.is_server_error or reply.status_code in (408, 429)
        raise (OutageError if passing else RefusedError)(cause)

    def items(self, path: str, **query: str) -> Iterator[Any]:
        page = self.call("GET", path, params=query)
        yield from page["items"]
        if page["next"]:
            yield from self.items(path, **query | {"cursor": page["next"]})

    def send_photo(self, session_id: str, jpeg: bytes, taken_at: datetime | None) -> Floats:
        """The boxes of the faces that were matched."""
        photo = self.call(
            "POST",
            f"/sessions/{session_id}/photos",
            files={"file": ("camera.jpg", jpeg)},
            data={"taken_at": taken_at.isoformat()} if taken_at else {},
        )
        boxes = [face["box"] for face in photo["faces"] if face["decision"] == "matched"]
        return np.array(boxes, np.float32).reshape(-1, 4)

    def close(self) -> None:
        self._http.close()
