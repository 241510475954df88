"""Faces of nobody, each blended from two real ones and embedded by the teacher.

A long run learns its photos by heart. Blends show it the teacher's answer to new faces.
"""

import hashlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from adsum.training.dataset import BLENDED, FILES_A_PART, Faces, Sample, load, save_part
from adsum.vision.align import resize
from adsum.vision.arrays import Embed, Floats, Indices, Pixels, unit

VIEWS_A_BLEND, MOST_BLENDS = 20, 500_000
# A partner is the likest in a draw of this many, and so differs from one draw to the next.
DRAW = 512
# As a share of the crop's side. Twice this makes caricatures.
RESHAPING = 0.007


def with_blends(faces: Faces, views: int, teacher: Embed, cache: Path) -> Faces:
    """Enough for a run of this many views; a later call reads the parts that are done."""
    count = min(views // VIEWS_A_BLEND + 1, MOST_BLENDS)
    source, parts = hashlib.sha256(faces.teacher.tobytes()).hexdigest()[:16], []
    for start in tqdm(range(0, count, FILES_A_PART), "Blending", unit="part"):
        numbers = range(start, min(start + FILES_A_PART, count))
        parts.append(cache / f"blends-{source}-{numbers.start}-{numbers.stop}.npz")
        if not parts[-1].exists():
            save_part(parts[-1], _samples(faces, numbers, teacher))
    return faces.joined(load(parts))


def blended_crops(faces: Faces, rng: Generator) -> Iterator[Pixels]:
    """Without end."""
    shares = faces.shares()
    while True:
        drawn = rng.choice(len(faces), DRAW, p=shares)
        crops = [faces.crop(face)[:, :: rng.choice([1, -1])].copy() for face in drawn]
        for crop, partner in zip(crops, _partners(crops, faces.people[drawn]), strict=True):
            yield _reshaped(_blend(crop, crops[partner], rng), rng)


def _samples(faces: Faces, numbers: range, teacher: Embed) -> list[Sample]:
    crops = list(islice(blended_crops(faces, np.random.default_rng(numbers.start)), len(numbers)))
    return [
        Sample.of(crop, embedding, str(number), BLENDED)
        for number, crop, embedding in zip(numbers, crops, teacher(np.stack(crops)), strict=True)
    ]


def _partners(crops: list[Pixels], people: Indices) -> Indices:
    """Someone else in the same pose and light, or the blend would have two outlines."""
    pixels = np.array([resize(crop, 16, 16)[3:, 2:-2].ravel() for crop in crops], np.float32)
    looks = unit(pixels - pixels.mean(axis=1, keepdims=True))
    return np.asarray(np.where(people[:, None] == people, -1, looks @ looks.T).argmax(axis=1))


def _blend(first: Pixels, second: Pixels, rng: Generator) -> Pixels:
    """Some features of each, in the first one's skin and shading."""
    side = len(first)
    share = np.clip(0.5 + 1.2 * _symmetric_field(side, rng), 0, 1)
    shading = cv2.blur(cv2.subtract(first, second, dtype=cv2.CV_32F), (side // 3, side // 3))
    return cv2.blendLinear(first, cv2.add(second, shading, dtype=cv2.CV_8U), share, 1 - share)


def _reshaped(crop: Pixels, rng: Generator) -> Pixels:
    side = len(crop)
    y, x = np.indices((side, side), np.float32)
    x += RESHAPING * side * _symmetric_field(side, rng, mirror_sign=-1)
    y += RESHAPING * side * _symmetric_field(side, rng)
    return cv2.remap(crop, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _symmetric_field(side: int, rng: Generator, mirror_sign: int = 1) -> Floats:
    """Smooth noise that treats both halves of a face alike."""
    half = rng.standard_normal((6, 3), np.float32)
    whole = np.hstack([half, mirror_sign * half[:, ::-1]])
    return np.asarray(cv2.resize(whole, (side, side), interpolation=cv2.INTER_CUBIC), np.float32)
