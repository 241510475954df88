"""Sends photos in the background, and holds them through an outage."""

import logging
import queue
import threading
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from adsum.cli.camera.chooser import Choice
from adsum.cli.camera.client import Client, OutageError, RefusedError
from adsum.errors import AdsumError
from adsum.vision.arrays import Floats
from adsum.vision.decode import encode_jpeg

MAX_HELD = 200
MAX_WAIT_SECONDS = 30

log = logging.getLogger(__name__)


class _Photo(NamedTuple):
    session_id: str
    jpeg: bytes
    taken_at: datetime | None
    note_matches: Callable[[Floats], None]


class Sender:
    def __init__(self, client: Client) -> None:
        self._client, self.sent, self.lost = client, 0, 0
        self._held: queue.Queue[_Photo | None] = queue.Queue()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def send(self, session_id: str, choice: Choice) -> None:
        if self._held.qsize() >= MAX_HELD:
            self._lose("Too many are waiting for the gateway.")
            return
        shot, faces = choice
        self._held.put(
            _Photo(session_id, encode_jpeg(shot.pixels), shot.taken_at, faces.note_matches)
        )

    def close(self) -> None:
        """Sends what is still held, unless the gateway is down."""
        self._closed.set()
        self._held.put(None)
        self._thread.join()

    def _work(self) -> None:
        given_up = None
        while photo := self._held.get():
            if cause := given_up or self._deliver(photo):
                self._lose(str(cause))
                given_up = cause if isinstance(cause, OutageError) else None

    def _deliver(self, photo: _Photo) -> AdsumError | None:
        wait = 1
        while True:
            try:
                matched = self._client.send_photo(photo.session_id, photo.jpeg, photo.taken_at)
            except RefusedError as error:
                return error
            except OutageError as error:
                if self._closed.is_set():
                    return error
                log.warning("A photo is held back. %s", error)
                self._closed.wait(wait)
                wait = min(2 * wait, MAX_WAIT_SECONDS)
            else:
                self.sent += 1
                photo.note_matches(matched)
                log.info("Sent a photo, in which %d students were matched.", len(matched))
                return None

    def _lose(self, cause: str) -> None:
        self.lost += 1
        log.error("A photo was not delivered. %s", cause)
