"""Compares Viola-Jones, with and without its skin check, with YuNet."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError
from scipy.optimize import linear_sum_assignment
from tqdm import tqdm

from adsum.errors import AdsumError
from adsum.training.papers import viola_jones
from adsum.training.papers.faces import read_pixels
from adsum.vision.arrays import Detect, Floats, Pixels
from adsum.vision.locate import find_faces
from adsum.vision.tracking import overlaps

TRUTH = "truth.json"
# Lower than the usual 0.5, as the cascade draws squares and the others draw a face's outline.
MIN_OVERLAP = 0.3


class _TrueFace(BaseModel):
    box: tuple[float, float, float, float]


class Tally(BaseModel):
    boxes: int = 0
    # Of the photos whose faces are known.
    faces: int = 0
    found: int = 0
    false_boxes: int = 0
    cpu_seconds: float = 0


def compare(photos: Sequence[Path], detect: Detect) -> dict[str, Tally]:
    tallies: dict[str, Tally] = {}
    for photo in tqdm(photos, "Photos", disable=None, leave=False):
        truth = _true_boxes(photo)
        try:
            image = read_pixels(photo)
        except AdsumError as error:
            raise AdsumError(f"{photo}: {error}") from error
        for name, boxes, seconds in _detections(image, detect):
            tally = tallies.setdefault(name, Tally())
            tally.boxes += len(boxes)
            tally.cpu_seconds = round(tally.cpu_seconds + seconds, 3)
            if truth is not None:
                found = count_found(boxes, truth)
                tally.faces += len(truth)
                tally.found += found
                tally.false_boxes += len(boxes) - found
    return tallies


def count_found(boxes: Floats, truth: Floats) -> int:
    """Each box finds one face at most."""
    touching = overlaps(boxes, truth) >= MIN_OVERLAP
    return int(touching[linear_sum_assignment(touching, maximize=True)].sum())


def _detections(image: Pixels, detect: Detect) -> Iterator[tuple[str, Floats, float]]:
    started = time.process_time()
    boxes = viola_jones.find_boxes(image)
    yield "viola-jones", boxes, time.process_time() - started
    boxes = viola_jones.skin_coloured(image, boxes)
    yield "viola-jones with skin check", boxes, time.process_time() - started
    started = time.process_time()
    yield "yunet", find_faces(image, detect)[:, :4], time.process_time() - started


def _true_boxes(photo: Path) -> Floats | None:
    path = photo.with_name(TRUTH)
    if not path.is_file():
        return None
    try:
        faces = TypeAdapter(dict[str, list[_TrueFace]]).validate_json(path.read_bytes())
    except ValidationError as error:
        raise AdsumError(
            f'{path} must look like {{"photo.jpg": [{{"box": [x, y, width, height]}}]}}.'
        ) from error
    if photo.name not in faces:
        return None
    return np.array([face.box for face in faces[photo.name]], np.float32).reshape(-1, 4)
