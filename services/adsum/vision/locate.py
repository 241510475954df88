"""Finds every face in a class photo, from the back row to a selfie."""

from itertools import pairwise
from math import ceil

import numpy as np

from adsum.vision import detections
from adsum.vision.align import shrunk
from adsum.vision.arrays import Detect, Floats, Pixels

MIN_SCORE = 0.55
# YuNet sees faces of about 10 px and up, so a larger photo is searched at half size.
FULL_SIZE_PIXELS = 3_200_000
# Tiles this small keep the network's features in the processor's cache.
TILE_SIDE = 576
TILE_OVERLAP = 32
# A level this small holds no face too large for YuNet.
TOP_LEVEL_SIDE = 256


def find_faces(image: Pixels, detect: Detect) -> Floats:
    """Search a pyramid of the image; gives a table of detections in the image's pixels."""
    level, scale = image, 1
    if image.shape[0] * image.shape[1] > FULL_SIZE_PIXELS:
        level, scale = shrunk(image, 2), 2
    found = []
    while True:
        centring = (scale - 1) / 2
        found.append(detections.moved(_search(level, detect), scale, (centring, centring)))
        if max(level.shape) <= TOP_LEVEL_SIDE or min(level.shape[:2]) < 32:
            return detections.without_overlaps(np.concatenate(found))
        level, scale = shrunk(level, 4), scale * 4


def _search(level: Pixels, detect: Detect) -> Floats:
    height, rows = _spans(level.shape[0])
    width, columns = _spans(level.shape[1])
    places = [(row, column) for row in rows for column in columns]
    tiles = np.zeros((len(places), height, width, 3), np.uint8)
    for tile, ((top, _, _), (left, _, _)) in zip(tiles, places, strict=True):
        part = level[top : top + height, left : left + width]
        tile[: part.shape[0], : part.shape[1]] = part

    kept = []
    for found, (row, column) in zip(detect(tiles, MIN_SCORE), places, strict=True):
        placed = detections.moved(found, 1, (column[0], row[0]))
        x, y = detections.centres(placed).T
        kept.append(placed[(column[1] <= x) & (x <= column[2]) & (row[1] <= y) & (y <= row[2])])
    return np.concatenate(kept)


def _spans(length: int) -> tuple[int, list[tuple[int, float, float]]]:
    """Cover a length with equal tiles: their size, and each one's start and the range it owns.

    A face belongs to the tile that holds its centre furthest from an edge, with a little slack,
    as two tiles never quite agree on where that centre is.
    """
    count = max(1, ceil((length - TILE_OVERLAP) / (TILE_SIDE - TILE_OVERLAP)))
    size = 32 * ceil((length + (count - 1) * TILE_OVERLAP) / count / 32)
    starts = np.linspace(0, max(length - size, 0), count).round().astype(int).tolist()
    borders = [
        0,
        *((start + size + following) / 2 for start, following in pairwise(starts)),
        length,
    ]
    return size, [(start, borders[i] - 6, borders[i + 1] + 6) for i, start in enumerate(starts)]
