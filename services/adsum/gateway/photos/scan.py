"""From a photo's pixels to its faces and their embeddings."""

from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from adsum.gateway.kit.metrics import stage
from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.kit.work import Runtime
from adsum.vision import detections
from adsum.vision.align import align, refine
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.decode import PhotoFile
from adsum.vision.locate import find_faces
from adsum.vision.upright import find_upright

MAX_FACES = 1000
FACES_A_PART, MOST_PARTS = 16, 4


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
        landmarks, embeddings = _embed(runtime, upright, detections.landmarks(found), model)
        height, width, _ = upright.shape
    return Scan(turns, width, height, _boxes(found, width, height), landmarks, embeddings)


@stage("embed")
def _embed(runtime: Runtime, image: Pixels, coarse: Floats, model: Model) -> tuple[Floats, Floats]:
    """Exact landmarks and embeddings. One part's crops are cut while another's are embedded."""
    if not len(coarse):
        return coarse, np.empty((0, 0), np.float32)

    def embed_part(part: Floats) -> tuple[Floats, Floats]:
        exact = refine(image, part, runtime.networks.find_landmarks)
        return exact, runtime.networks.embed(align(image, exact, model.input_side), model)

    parts = np.array_split(coarse, min(ceil(len(coarse) / FACES_A_PART), MOST_PARTS))
    landmarks, embeddings = zip(*runtime.threads.map(embed_part, parts), strict=True)
    return np.concatenate(landmarks), np.concatenate(embeddings)


def _boxes(found: Floats, width: int, height: int) -> list[list[int]]:
    starts = np.clip(found[:, :2].round(), 0, (width - 1, height - 1))
    ends = np.clip((found[:, :2] + found[:, 2:4]).round(), starts + 1, (width, height))
    boxes: list[list[int]] = np.hstack([starts, ends - starts]).astype(int).tolist()
    return boxes
