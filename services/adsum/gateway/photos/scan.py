"""From a photo's pixels to its faces and their embeddings."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from adsum.gateway.kit.metrics import stage
from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.kit.work import Runtime
from adsum.vision import detections
from adsum.vision.align import align, refine
from adsum.vision.arrays import Floats
from adsum.vision.decode import PhotoFile
from adsum.vision.locate import find_faces
from adsum.vision.upright import find_upright

MAX_FACES = 1000


@dataclass(frozen=True)
class Scan:
    # Quarter turns beyond the file's own orientation, and the size after them.
    turns: int
    width: int
    height: int
    boxes: list[list[int]]
    landmarks: Floats
    embeddings: Floats


def scan_photo(runtime: Runtime, file: PhotoFile, model: Model) -> Scan:
    networks = runtime.networks
    with runtime.pixels.decoded(file) as pixels:
        with stage("detect"):
            turns, upright, found = find_upright(
                pixels, partial(find_faces, detect=networks.detect)
            )
        if len(found) > MAX_FACES:
            raise InvalidError(f"The photo shows {len(found)} faces, and the limit is {MAX_FACES}.")
        with stage("align"):
            landmarks = refine(upright, detections.landmarks(found), networks.find_landmarks)
            crops = align(upright, landmarks, model.input_side)
        height, width, _ = upright.shape
        del pixels, upright
    with stage("embed"):
        embeddings = networks.embed(crops, model) if len(crops) else np.empty((0, 0), np.float32)
    return Scan(turns, width, height, _boxes(found, width, height), landmarks, embeddings)


def _boxes(found: Floats, width: int, height: int) -> list[list[int]]:
    starts = np.clip(found[:, :2].round(), 0, (width - 1, height - 1))
    ends = np.clip((found[:, :2] + found[:, 2:4]).round(), starts + 1, (width, height))
    boxes: list[list[int]] = np.hstack([starts, ends - starts]).astype(int).tolist()
    return boxes
