"""The camera's loop: wait for a session, watch it, send what is new."""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from adsum.cli.camera.chooser import Chooser
from adsum.cli.camera.client import Client, OutageError
from adsum.cli.camera.sender import Sender
from adsum.cli.camera.sources import Connect, Live, Shot, live_source, recorded
from adsum.cli.camera.timetable import Room, Timetable
from adsum.errors import AdsumError
from adsum.inference.engine import Engine
from adsum.inference.settings import InferenceSettings
from adsum.vision import detections
from adsum.vision.align import align, refine
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.locate import find_faces

RETRY_SECONDS = 10

log = logging.getLogger(__name__)


def run_camera(source: str, url: str, key: str, room: Room) -> None:
    connect = live_source(source)
    with closing(Client(url, key)) as client:
        timetable = _patiently(client, room) if connect else Timetable(client, room)
        with closing(Engine(InferenceSettings.read())) as engine, closing(Sender(client)) as sender:
            feed = partial(feed_session, engine, sender)
            if connect:
                _watch(connect, timetable, feed)
            elif session_id := timetable.current():
                feed(session_id, recorded(Path(source)))
            else:
                raise AdsumError("There is no open session to feed. Name one with --session.")
    if sender.lost:
        raise AdsumError(f"{sender.lost} photos were not delivered. Run this again.")


def feed_session(
    engine: Engine, sender: Sender, session_id: str, shots: Iterable[Shot | None]
) -> None:
    log.info("Watching session %s.", session_id)
    chooser, frames, started = Chooser(), 0, time.monotonic()
    try:
        for shot in shots:
            frames += bool(shot)
            chosen = chooser.see(shot, *faces_in(engine, shot.pixels)) if shot else chooser.flush()
            for choice in chosen:
                sender.send(session_id, choice)
    finally:
        for choice in chooser.flush():
            sender.send(session_id, choice)
        rate = frames / max(time.monotonic() - started, 0.001)
        log.info("Looked at %d frames, %.1f a second.", frames, rate)


def faces_in(engine: Engine, pixels: Pixels) -> tuple[Floats, Floats]:
    """Boxes and embeddings. These only tell one face from another; the gateway names them."""
    found = find_faces(pixels, engine.detect)
    if not len(found):
        return found[:, :4], np.empty((0, 0), np.float32)
    landmarks = refine(pixels, detections.landmarks(found), engine.find_landmarks)
    return found[:, :4], engine.embed(align(pixels, landmarks, engine.manifest.preprocessing.side))


def _watch(
    connect: Connect, timetable: Timetable, feed: Callable[[str, Iterable[Shot | None]], None]
) -> None:
    """Between sessions the camera is not connected to at all."""
    while True:
        log.info("Waiting for a session.")
        while not (session_id := timetable.current()):
            time.sleep(1)
        with closing(Live(connect)) as camera:
            feed(session_id, camera.shots(lambda: timetable.current() == session_id))


def _patiently(client: Client, room: Room) -> Timetable:
    """After a power cut, the camera's computer may be up before the gateway."""
    while True:
        try:
            return Timetable(client, room)
        except OutageError as error:
            log.warning("%s Trying again in %d s.", error, RETRY_SECONDS)
            time.sleep(RETRY_SECONDS)
