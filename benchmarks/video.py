"""Measures pans and the camera through a real `adsum serve`: the figures of docs/video.md.

python -m benchmarks.video CLASSES, whose folders hold roster.csv, enrol/, day1.jpg and truth.json.
A pan is a 1080p window that sweeps the photo, with blur and noise. The faces in it never move.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from adsum.vision.align import resize
from adsum.vision.arrays import Pixels
from adsum.vision.decode import decode_jpeg
from benchmarks.installation import Class, Installation, enrol_classes, installation
from tests.support.api import ADMIN_KEY
from tests.support.processes import started, wait_until
from tests.support.rtsp import network_camera
from tests.support.videos import video_of

WIDTH, HEIGHT, RATE = 1920, 1080, 4
SWEEPS, FRAMES_A_SWEEP = 3, 12
CAMERA_SECONDS = 20


def pan_over(photo: Pixels) -> bytes:
    rng, frames = np.random.default_rng(0), []
    lefts = np.linspace(0, photo.shape[1] - WIDTH, FRAMES_A_SWEEP).astype(int)
    for sweep, top in enumerate(np.linspace(0, len(photo) - HEIGHT, SWEEPS).astype(int)):
        for left in lefts[:: (-1) ** sweep]:
            frame = cv2.blur(
                photo[top : top + HEIGHT, left : left + WIDTH], (rng.choice([1, 3]), 1)
            )
            frames.append(cv2.add(frame, rng.integers(0, 5, frame.shape, np.uint8)))
    return video_of(frames, rate=RATE)


def outcome(server: Installation, room: Class, kind: str, file: bytes, here: set[str]) -> Counter:
    api, start = server.api, time.perf_counter()
    session = f"/sessions/{room.new_session(api)}"
    sent = api.call("POST", f"{session}/{kind}", file=file)
    while kind == "videos" and api.call("GET", f"/videos/{sent['id']}")["progress"] < 1:
        time.sleep(0.3)
    seconds = round(time.perf_counter() - start, 1)
    records = api.call("GET", f"{session}/attendance")["records"]
    marked = {record["student_id"] for record in records if record["status"] == "present"}
    photos = api.items(f"{session}/photos")
    faces = [face for each in photos for face in api.call("GET", f"/photos/{each['id']}")["faces"]]
    return Counter(
        here=len(here),
        found=len(marked & here),
        away=len(records) - len(here),
        wrong=len(marked - here),
        suggested=len({f["student_id"] for f in faces if f["decision"] == "suggested"} - marked),
        faces=len(faces),
        photos=len(photos),
        seconds=seconds,
    )


def camera_speed(server: Installation, room: Class) -> None:
    session = room.new_session(server.api)
    with network_camera() as camera, tempfile.TemporaryFile("w+") as log:
        camera.show(resize(decode_jpeg(room.photos[0]), WIDTH, WIDTH * 3 // 4)[:HEIGHT])
        arguments = "camera", camera.url, "--session", session, "--url", server.url
        with started(*arguments, output=log, ADSUM_API_KEY=ADMIN_KEY):
            wait_until(lambda: camera.viewers)
            time.sleep(CAMERA_SECONDS)
        log.seek(0)
        print(log.read())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", type=Path)
    root = parser.parse_args().classes
    with installation(postgres=False) as server:
        rooms, totals = enrol_classes(server.api, root)["room"], {}
        for number, folder in enumerate(sorted(root.glob("room*"))):
            faces = json.loads((folder / "truth.json").read_text())["day1.jpg"]
            here = {face["student_id"] for face in faces} - {None}
            room, other = rooms[number], rooms[number - 1]
            pan = pan_over(decode_jpeg(room.photos[0]))
            for name, *trial in (
                ("photo", room, "photos", room.photos[0], here),
                ("pan", room, "videos", pan, here),
                ("pan, sent to another course", other, "videos", pan, set()),
            ):
                totals.setdefault(name, Counter()).update(outcome(server, *trial))
        for name, total in totals.items():
            print(name, dict(total), flush=True)
        camera_speed(server, rooms[0])


if __name__ == "__main__":
    main()
