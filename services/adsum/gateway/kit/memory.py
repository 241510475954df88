"""Bounds the pixels that are decoded at once, and so the gateway's memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from adsum.gateway.kit.metrics import stage
from adsum.vision.arrays import Pixels
from adsum.vision.decode import MAX_PIXELS, PhotoFile


@stage("decode")
def _decode(file: PhotoFile, shrink: int) -> Pixels:
    return file.pixels(shrink)


class PixelBudget:
    def __init__(self, pixels: int = MAX_PIXELS) -> None:
        self._free = pixels
        self._freed = threading.Condition()
        # Callers wait in one line, so that small photos never starve a large one.
        self._line = threading.Lock()

    @contextmanager
    def decoded(self, file: PhotoFile, shrink: int = 1) -> Iterator[Pixels]:
        cost = file.pixel_count
        with self._line, self._freed:
            self._freed.wait_for(lambda: self._free >= cost)
            self._free -= cost
        try:
            yield _decode(file, shrink)
        finally:
            with self._freed:
                self._free += cost
                self._freed.notify()
