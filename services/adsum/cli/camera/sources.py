"""Where frames come from: an RTSP stream, a webcam or a file."""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import av
import cv2

from adsum.errors import AdsumError
from adsum.vision.arrays import Pixels
from adsum.vision.video import spaced, upright

FRAMES_A_SECOND = 3
# A camera that is silent for this long is connected to afresh.
TIMEOUT_SECONDS = 10
MAX_WAIT_SECONDS = 15

log = logging.getLogger(__name__)

# Gives each frame as a function, since most are never looked at and so need not be converted.
Connect = Callable[[], Iterator[Callable[[], Pixels]]]


class Shot(NamedTuple):
    seconds: float
    pixels: Pixels
    # None in a recording.
    taken_at: datetime | None


def live_source(source: str) -> Connect | None:
    """None for a file."""
    if re.match(r"rtsps?://", source):
        return partial(_stream, source)
    if number := re.fullmatch(r"(?:/dev/video)?([0-9]{1,3})", source):
        return partial(_webcam, int(number[1]))
    # Not quoted: a mistyped address may hold a password.
    if not Path(source).is_file():
        raise AdsumError("The source is not an rtsp:// address, a webcam's number or a file.")
    return None


def recorded(path: Path) -> Iterator[Shot]:
    try:
        with av.open(path, options={"protocol_whitelist": "file"}) as container:
            if not container.streams.video:
                raise AdsumError(f"{path} holds no video.")
            for seconds, frame in spaced(container.decode(video=0), 1 / FRAMES_A_SECOND):
                yield Shot(seconds, upright(frame), None)
    except av.FFmpegError as error:
        raise AdsumError(f"{path} cannot be read as a video: {error.strerror}.") from error


class Live:
    """Reads a camera without pause and keeps only its newest frame, so it never falls behind."""

    def __init__(self, connect: Connect) -> None:
        self._connect = connect
        self._newest: tuple[float, Callable[[], Pixels], datetime] | None = None
        self._arrived, self._closed = threading.Event(), threading.Event()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def shots(self, wanted: Callable[[], bool]) -> Iterator[Shot | None]:
        """None for each second in which no frame came."""
        while wanted():
            started = time.monotonic()
            if self._arrived.wait(1) and self._newest:
                self._arrived.clear()
                seconds, pixels, taken_at = self._newest
                yield Shot(seconds, pixels(), taken_at)
            else:
                yield None
            time.sleep(max(started + 1 / FRAMES_A_SECOND - time.monotonic(), 0))

    def close(self) -> None:
        self._closed.set()
        self._reader.join(TIMEOUT_SECONDS)

    def _read(self) -> None:
        wait = 0.5
        while not self._closed.is_set():
            cause = "the stream ended"
            try:
                for count, pixels in enumerate(self._connect()):
                    if self._closed.is_set():
                        return
                    if not count:
                        log.info("The camera is connected.")
                    self._newest, wait = (time.monotonic(), pixels, datetime.now(UTC)), 0.5
                    self._arrived.set()
            except Exception as error:
                # The error's full text holds the address, and with it the password.
                cause = getattr(error, "strerror", None) or type(error).__name__
            log.warning("No picture from the camera (%s). Trying again in %g s.", cause, wait)
            self._closed.wait(wait)
            wait = min(2 * wait, MAX_WAIT_SECONDS)


def _stream(url: str) -> Iterator[Callable[[], Pixels]]:
    # Over UDP, a lost packet smears faces until the next key frame.
    options = {"rtsp_transport": "tcp", "allowed_media_types": "video"}
    with av.open(url, format="rtsp", options=options, timeout=TIMEOUT_SECONDS) as container:
        for packet in container.demux(video=0):
            with suppress(av.InvalidDataError):  # Usual until the first key frame.
                for frame in packet.decode():
                    yield partial(upright, frame)


def _webcam(number: int) -> Iterator[Callable[[], Pixels]]:
    capture = cv2.VideoCapture(number)
    try:
        if not capture.isOpened():
            raise OSError(0, f"webcam {number} does not open")
        # Most webcams reach 1080p at speed only when they compress.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1920)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 1080)
        while (read := capture.read())[0]:
            yield partial(cv2.cvtColor, read[1], cv2.COLOR_BGR2RGB)
    finally:
        capture.release()
