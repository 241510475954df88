"""A real `adsum serve` to measure, and the classes to send it."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from adsum.cli.orl import compose_class, load_orl
from adsum.vision.align import resize
from adsum.vision.decode import encode_jpeg
from tests.support.api import ADMIN_KEY, Api
from tests.support.postgres import running_postgres
from tests.support.processes import free_port, started, wait_until_ready


@dataclass
class Installation:
    url: str
    metrics_url: str
    api: Api
    process: psutil.Process
    database_url: str | None
    ready_seconds: float

    def megabytes(self) -> float:
        """Resident memory of the gateway and inference together."""
        processes = [self.process, *self.process.children(recursive=True)]
        return sum(process.memory_info().rss for process in processes) / 1e6


@contextmanager
def installation(postgres: bool = True, **settings: object) -> Iterator[Installation]:
    with ExitStack() as stack:
        folder, port = stack.enter_context(tempfile.TemporaryDirectory()), free_port()
        database = stack.enter_context(running_postgres()).new_database() if postgres else None
        settings |= {"ADSUM_ADMIN_KEY": ADMIN_KEY, "ADSUM_DATABASE_URL": database or ""}
        metrics = settings["ADSUM_METRICS_PORT"] = free_port()
        command = "serve", "--data-dir", f"{folder}/data", "--port", port
        url, start = f"http://127.0.0.1:{port}", time.perf_counter()
        process = stack.enter_context(started(*command, ADSUM_LOG_LEVEL="warning", **settings))
        wait_until_ready(url, process)
        seconds = time.perf_counter() - start
        api = stack.enter_context(Api(url))
        metrics_url = f"http://127.0.0.1:{metrics}/metrics"
        yield Installation(url, metrics_url, api, psutil.Process(process.pid), database, seconds)


@dataclass
class Class:
    course: str
    photos: list[bytes]

    def new_session(self, api: Api) -> str:
        body = {"starts_at": "2027-01-11T09:00"}
        return api.call("POST", f"/courses/{self.course}/sessions", body)["id"]

    def seconds_for(self, api: Api, photo: bytes) -> float:
        """The whole request, in a new session, so that it is never a repeat."""
        path = f"/sessions/{self.new_session(api)}/photos"
        start = time.perf_counter()
        api.call("POST", path, file=photo)
        return time.perf_counter() - start


def enrol_classes(api: Api, root: Path) -> dict[str, list[Class]]:
    """Each folder holds roster.csv, enrol/ID.jpg and dayN.jpg. `room2` is of the kind `room`."""
    kinds = defaultdict(list)
    for folder in sorted(path.parent for path in root.glob("*/roster.csv")):
        course = new_course(api, (folder / "roster.csv").read_bytes())
        for path in folder.glob("enrol/*.jpg"):
            api.send_file("POST", f"/students/{path.stem}/photos", file=path.read_bytes())
        photos = [path.read_bytes() for path in sorted(folder.glob("day*.jpg"))]
        kinds[folder.name.rstrip("0123456789")].append(Class(course, photos))
    return kinds


def new_course(api: Api, roster: bytes) -> str:
    """All of its students consent."""
    course = api.call("POST", "/courses", {"code": "B", "name": "B", "timezone": "UTC"})["id"]
    api.call("POST", f"/courses/{course}/roster", file=roster)
    for student in api.items(f"/courses/{course}/students"):
        api.call("PUT", f"/students/{student['student_id']}/consent", {"granted": True})
    return course


def write_orl_classes(root: Path) -> None:
    """12 MP photos of 52 and 204 faces. ORL has 40 people, so they serve for timing alone."""
    people = list(load_orl().values())
    for name, roster, faces, columns in ("room", 60, 52, 9), ("hall", 240, 204, 17):
        (root / name / "enrol").mkdir(parents=True)
        rows = [f"{name}{number},Student {number}" for number in range(roster)]
        (root / name / "roster.csv").write_text("\n".join(["student_id,name", *rows]))
        for number in range(roster):
            portrait = encode_jpeg(people[number % len(people)][0])
            (root / name / "enrol" / f"{name}{number}.jpg").write_bytes(portrait)
        for day in (1, 2, 3):
            seated = [people[seat % len(people)] for seat in range(faces)]
            pictures = [own[(day + seat) % len(own)] for seat, own in enumerate(seated)]
            photo = resize(compose_class(pictures, columns, back=40)[0], 4032, 3024)
            # A sensor's noise sets a JPEG's size, and so the time to decode it.
            noise = np.random.default_rng(day).integers(-4, 5, photo.shape, np.int16)
            noisy = np.clip(photo + noise, 0, 255).astype(np.uint8)
            (root / name / f"day{day}.jpg").write_bytes(encode_jpeg(noisy, 90))
