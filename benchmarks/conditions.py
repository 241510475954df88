"""Accuracy by face size, occlusion, group and retakes, in simulated classes of held-out people.

python -m benchmarks.conditions DATA --teacher MODEL. DATA is the output of
scripts/arrange_faces.py, whose groups.csv names each group's people. The teacher cleans labels.
"""

import argparse
import csv
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from adsum.cli.packs import taught_by
from adsum.inference.engine import Engine
from adsum.inference.settings import InferenceSettings
from adsum.training import augment, dataset
from adsum.training.calibrate import STUDENTS_TO_MEASURE, measure
from adsum.training.classes import People, Scenario, View, embed_people
from adsum.training.labels import HELD_OUT_SHARE, draw
from adsum.vision.align import resize
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.calibration import Calibration
from adsum.vision.matching import Decision, match_faces
from adsum.vision.retakes import Earlier, given_earlier

ROOM = Scenario("room", 60, 48, 4)
# Where each person has one photo it serves twice, so only the wrong marks mean anything.
ONE_GROUP = Scenario("one group", 60, 45, 8, alike=True)
RETAKES = 8
COVERS = {"mask": augment.masked, "glasses": augment.behind_glasses, "head": augment.behind_someone}


def seen_at(width: int, cover: Callable[..., Pixels] | None = None) -> View:
    def view(crop: Pixels, side: int, rng: Generator) -> Pixels:
        return resize(augment.far_away(cover(crop, rng) if cover else crop, width, rng), side, side)

    return view


def report(faces: dataset.Faces, groups: dict[str, list[str]]) -> None:
    engine = Engine(InferenceSettings())
    calibration, side = engine.manifest.calibration, engine.manifest.preprocessing.side
    embed = partial(embed_people, embed=engine.embed, side=side)

    def show(name: str, some: dataset.Faces, scenario: Scenario, view: View) -> None:
        people, threshold = embed(some, view=view), np.array([calibration.matched])
        if scenario is ONE_GROUP:
            people = replace(people, portraits=_twice(people.portraits), views=_twice(people.views))
        rates = measure(people, calibration, scenario, threshold, np.random.default_rng(3))
        found, *wrong = (f"{100 * rate[0]:.1f}" for rate in rates)
        shares = "-" if scenario is ONE_GROUP else found, *wrong
        print(name, f"{len(people.views)} people; found, false, swapped:", *shares, flush=True)

    paired = faces.where(np.bincount(faces.people)[faces.people] > 1)
    for width in (20, 28, 40, 64):
        show(f"{width} px", paired, ROOM, seen_at(width))
    for name, cover in COVERS.items():
        show(f"64 px, {name}", paired, ROOM, seen_at(64, cover))
    for name, members in groups.items():
        some = faces.where(np.isin(faces.groups, members))
        has_pairs = len(some) > 1.5 * (some.people.max() + 1)
        show(f"40 px, {name}", some, ROOM if has_pairs else ONE_GROUP, seen_at(40))
    rng = np.random.default_rng(4)
    retakes = [
        embed(faces, view=lambda crop, side, _: augment.classroom_view(crop, side, rng))
        for _ in range(RETAKES)
    ]
    report_retakes(retakes, calibration)


def report_retakes(retakes: list[People], calibration: Calibration) -> None:
    """Each of `retakes` is another view of the same photos, so one seed draws the same classes."""
    marks, here, away = np.zeros((len(retakes), 2)), 0, 0
    classes = (
        people.classes(ONE_GROUP, STUDENTS_TO_MEASURE, np.random.default_rng(3))
        for people in retakes
    )
    for photos in zip(*classes, strict=True):
        roster, seen = set(photos[0].gallery.owners), set(photos[0].truth)
        here, away = here + len(roster & seen), away + len(roster - seen)
        earlier, found, false = Earlier(), set(), set()
        for number, (faces, truth, gallery) in enumerate(photos):
            matches = given_earlier(match_faces(faces, gallery, calibration), earlier, calibration)
            earlier.update(match[:2] for match in matches)
            for person, (student, decision, _) in zip(truth, matches, strict=True):
                if decision == Decision.MATCHED:
                    found |= {student} & {person}
                    false |= {student} - seen
            marks[number] += len(found), len(false)
    for number, shares in enumerate(100 * marks / (here, away), 1):
        print(f"{number} photos of 60 who look alike; found, false:", *shares.round(2))


def _twice(photos: list[Floats]) -> list[Floats]:
    return [own[[0, 0]] for own in photos]


def read_groups(path: Path) -> dict[str, list[str]]:
    groups = defaultdict(list)
    with path.open(newline="") as file:
        for member, group in csv.reader(file):
            groups[group].append(member)
    return dict(sorted(groups.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--teacher", required=True)
    options = parser.parse_args()
    folders = [dataset.labelled(options.data / name) for name in ("celeba", "fiw")]
    folders += [dataset.unlabelled(options.data / name) for name in ("aaf", "utk")]
    held_out = [[each for each in own if draw(each.group) < HELD_OUT_SHARE] for own in folders]
    with tempfile.TemporaryDirectory() as cache, taught_by(options.teacher) as how:
        faces = dataset.prepare(held_out, Path(cache), how)
    report(faces, read_groups(options.data / "groups.csv"))
