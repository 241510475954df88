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
from adsum.vision.quality import mostly_blurred
from adsum.vision.upright import find_upright

MAX_FACES = 1000
FACES_A_PART, MOST_PARTS = 16, 4

_Embedded = tuple[Floats, Pixels, Floats]


@dataclass(frozen=True)
class Scan:
    # Quarter turns beyond the file's own orientation, and the size after them.
    turns: int
    width: int
    height: int
    boxes: list[list[int]]
    landmarks: Floats
    embeddings: Floats
    blurred: bool = False


def scan_photo(runtime: Runtime, file: PhotoFile, model: Model) -> Scan:
    networks = runtime.networks
    with runtime.pixels.decoded(file) as pixels:
        with stage("detect"):
            turns, upright, found = find_upright(
                pixels, partial(find_faces, detect=networks.detect)
            )
        if len(found) > MAX_FACES:
            raise InvalidError(f"The photo shows {len(found)} faces, and the limit is {MAX_FACES}.")
        landmarks, crops, embeddings = _embed(runtime, upright, detections.landmarks(found), model)
        height, width, _ = upright.shape
    boxes = _boxes(found, width, height)
    blurred = mostly_blurred(crops, [box[2] for box in boxes])
    return Scan(turns, width, height, boxes, landmarks, embeddings, blurred)


@stage("embed")
def _embed(runtime: Runtime, image: Pixels, coarse: Floats, model: Model) -> _Embedded:
    """Exact landmarks, crops and embeddings. One part is cut while another is embedded."""
    if not len(coarse):
        return coarse, np.empty(0, np.uint8), np.empty((0, 0), np.float32)

    def embed_part(part: Floats) -> _Embedded:
        exact = refine(image, part, runtime.networks.find_landmarks)
        crops = align(image, exact, model.input_side)
        return exact, crops, runtime.networks.embed(crops, model)

    parts = np.array_split(coarse, min(ceil(len(coarse) / FACES_A_PART), MOST_PARTS))
    landmarks, crops, embeddings = zip(*runtime.threads.map(embed_part, parts), strict=True)
    return np.concatenate(landmarks), np.concatenate(crops), np.concatenate(embeddings)


def _boxes(found: Floats, width: int, height: int) -> list[list[int]]:
    starts = np.clip(found[:, :2].round(), 0, (width - 1, height - 1))
    ends = np.clip((found[:, :2] + found[:, 2:4]).round(), starts + 1, (width, height))
    boxes: list[list[int]] = np.hstack([starts, ends - starts]).astype(int).tolist()
    return boxes
