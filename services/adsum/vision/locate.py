"""Finds every face in a class photo, from the back row to a selfie.

A coarse pass settles the clear faces, and what it only suspects gets a second look. That is the
whole search in a room. Any sign of faces near the coarse pass's limit brings a fine pass too.
"""

import numpy as np

from adsum.vision import tiles
from adsum.vision.align import shrunk
from adsum.vision.arrays import Detect, Floats, Pixels
from adsum.vision.detections import SCORE, moved, sizes, without_overlaps, without_parts
from adsum.vision.patches import second_look

MIN_SCORE = 0.55
# Hundreds of second looks give luck more chances, so they must score better.
SECOND_SCORE = 0.7
# Responses worth a second look, in the coarse pass and in any other.
FAINT, DOUBTFUL = 0.1, 0.25
# YuNet sees faces of about 10 px and up, so a larger photo's fine pass is at half size.
FULL_SIZE_PIXELS = 3_200_000
# A level this small holds no face too large for YuNet.
TOP_LEVEL_SIDE = 256

# Sizes are in the fine pass's pixels. A face this good in the coarse pass needs no second look.
CLEAR_SCORE, CLEAR_SIZE = 0.85, 28
# The coarse pass sees every face that is this large.
SAFE_SIZE = 18
# Fewer faces do not show how deep the room is.
ENOUGH_FACES = 8
# More second looks would cost much of a fine pass, and mean a crowd of small faces.
MOST_DOUBTS = 200


def find_faces(image: Pixels, detect: Detect) -> Floats:
    """A table of detections, in the image's pixels."""
    scale = 2 if image.shape[0] * image.shape[1] > FULL_SIZE_PIXELS else 1
    fine = shrunk(image, scale)

    def settled(found: Floats, doubts: Floats) -> Floats:
        confirmed = second_look(image, _enlarged(doubts, scale), detect, SECOND_SCORE)
        accepted = _enlarged(found[found[:, SCORE] >= MIN_SCORE], scale)
        return without_parts(without_overlaps(np.concatenate([accepted, confirmed])))

    coarse = _coarse_pass(fine, detect)
    doubts = coarse[(coarse[:, SCORE] < CLEAR_SCORE) | (sizes(coarse) < CLEAR_SIZE)]
    if len(coarse) >= ENOUGH_FACES and len(doubts) <= MOST_DOUBTS:
        faces = settled(coarse, doubts)
        if len(faces) >= ENOUGH_FACES and sizes(faces).min() >= SAFE_SIZE * scale:
            return faces
    closer = tiles.search(fine, detect, DOUBTFUL)
    found = without_overlaps(np.concatenate([closer, coarse[sizes(coarse) >= CLEAR_SIZE]]))
    return settled(found, found[(found[:, SCORE] >= DOUBTFUL) & (found[:, SCORE] < MIN_SCORE)])


def _coarse_pass(fine: Pixels, detect: Detect) -> Floats:
    found: list[Floats] = []
    level, scale = shrunk(fine, 2), 2
    while True:
        min_score = DOUBTFUL if found else FAINT
        found.append(_enlarged(tiles.search(level, detect, min_score), scale))
        if max(level.shape) <= TOP_LEVEL_SIDE or min(level.shape[:2]) < 32:
            return without_overlaps(np.concatenate(found))
        level, scale = shrunk(level, 4), scale * 4


def _enlarged(found: Floats, scale: int) -> Floats:
    centring = (scale - 1) / 2
    return moved(found, scale, (centring, centring))
