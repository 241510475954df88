"""`make bench`: times a real `adsum serve` through its REST API."""

import argparse
import io
import json
import shlex
import subprocess
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from prometheus_client.parser import text_string_to_metric_families

from adsum.cli.orl import load_orl
from adsum.vision.align import resize
from adsum.vision.decode import decode_jpeg, encode_jpeg
from benchmarks.installation import (
    Class,
    Installation,
    enrol_classes,
    installation,
    new_course,
    write_orl_classes,
)
from tests.support.api import Api
from tests.support.processes import run_adsum

Classes = dict[str, list[Class]]
TEACHERS = 32


def latency(server: Installation, classes: Classes, peer: str | None) -> None:
    theirs = json.loads(subprocess.check_output(shlex.split(peer))) if peer else {}
    for kind, own in classes.items():
        photos = [(each, photo) for each in own for photo in each.photos]
        before = _stage_seconds(server)
        times = [each.seconds_for(server.api, photo) for each, photo in islice(cycle(photos), 30)]
        line = f"{kind}: {1000 * median(times):.0f} ms"
        if kind in theirs:
            line += f"; peer {1000 * theirs[kind]:.0f} ms, {theirs[kind] / median(times):.1f}x"
        spent = {name: now - before.get(name, 0) for name, now in _stage_seconds(server).items()}
        print(line, {name: round(1000 * each / len(times), 1) for name, each in spent.items()})


def throughput(server: Installation, classes: Classes) -> None:
    room = classes["room"][0]
    for teachers in (1, TEACHERS):
        seconds = _send_all(server, room, room.photos * 32, teachers)
        print(f"{teachers} at once: {32 * len(room.photos) / seconds:.1f} rooms a second")


def memory(server: Installation, classes: Classes) -> None:
    room = classes["room"][0]
    large = encode_jpeg(resize(decode_jpeg(room.photos[0]), 8064, 6048), 90)
    print(
        f"48 MP alone: {1000 * median(room.seconds_for(server.api, large) for _ in 'abc'):.0f} ms"
    )
    with ThreadPoolExecutor(1) as pool:
        sending, peak = pool.submit(_send_all, server, room, [large] * TEACHERS, TEACHERS), 0.0
        while wait([sending], 0.02).not_done:
            peak = max(peak, server.megabytes())
        sending.result()
    print(f"{TEACHERS} photos of 48 MP at once: at most {peak:.0f} MB")


def soak(server: Installation, classes: Classes) -> None:
    room = classes["room"][0]
    pixels = decode_jpeg(room.photos[0])
    widths = [round(640 * 1.05**step) for step in range(40)]
    photos = [encode_jpeg(resize(pixels, width, width * 3 // 4), 90) for width in widths]
    for block in range(1, 11):
        _send_all(server, room, photos * 5, 4)
        print(f"after {200 * block} photos of 0.3 to 14 MP: {server.megabytes():.0f} MB")


def portraits(server: Installation, _: Classes) -> None:
    pictures = [picture for own in load_orl().values() for picture in own][:20]
    for width, height in (480, 600), (3024, 4032):
        ids = [f"p{width}-{number}" for number in range(500)]
        roster = "\n".join(["student_id,name", *(f"{each},Student" for each in ids)])
        course, archive = new_course(server.api, roster.encode()), io.BytesIO()
        jpegs = [encode_jpeg(resize(picture, width, height), 90) for picture in pictures]
        with zipfile.ZipFile(archive, "w") as files:
            for student, jpeg in zip(ids, cycle(jpegs)):
                files.writestr(f"{student}.jpg", jpeg)
        start = time.perf_counter()
        reply = server.api.call("POST", f"/courses/{course}/portraits", file=archive.getvalue())
        seconds = time.perf_counter() - start
        print(f"{reply['enrolled']} portraits of {width} x {height}, zipped: {seconds:.1f} s")


def start_up(server: Installation, _: Classes) -> None:
    start = time.perf_counter()
    run_adsum("--help")
    print(f"--help: {time.perf_counter() - start:.2f} s; ready: {server.ready_seconds:.2f} s")


def _send_all(server: Installation, room: Class, photos: list[bytes], teachers: int) -> float:
    paths = [f"/sessions/{room.new_session(server.api)}/photos" for _ in photos]
    with Api(server.url) as api, ThreadPoolExecutor(teachers) as pool:
        start = time.perf_counter()
        list(pool.map(lambda path, photo: api.call("POST", path, file=photo), paths, photos))
        return time.perf_counter() - start


def _stage_seconds(server: Installation) -> dict[str, float]:
    families = text_string_to_metric_families(server.api.get(server.metrics_url).text)
    samples = (sample for family in families for sample in family.samples)
    return {s.labels["stage"]: s.value for s in samples if s.name == "adsum_stage_seconds_sum"}


def main() -> None:
    parts = {part.__name__: part for part in (start_up, throughput, portraits, memory, soak)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Of latency, {', '.join(parts)}; by default all.")
    parser.add_argument("--classes", type=Path, help="By default, classes composed from ORL.")
    parser.add_argument("--peer", help="A command that prints its seconds by kind, as JSON.")
    parser.add_argument("--sqlite", action="store_true")
    options = parser.parse_args()
    parts = {"latency": lambda *given: latency(*given, options.peer)} | parts
    with tempfile.TemporaryDirectory() as folder, installation(not options.sqlite) as server:
        if not options.classes:
            write_orl_classes(Path(folder))
        classes = enrol_classes(server.api, options.classes or Path(folder))
        for name in options.parts or parts:
            parts[name](server, classes)


if __name__ == "__main__":
    main()
