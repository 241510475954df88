"""Searches an image as overlapping tiles."""

from itertools import pairwise, product
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adsum.vision import detections
from adsum.vision.arrays import Detect, Floats, Pixels

# Tiles this small keep the network's features in the processor's cache.
TILE_SIDE = 576
OVERLAP = 32
# Two tiles never quite agree on where a face's centre is.
SLACK = 6


class Span(NamedTuple):
    start: int
    length: int
    # A face belongs to the tile that holds its centre furthest from an edge.
    owned_from: float
    owned_to: float

    def owns(self, positions: Floats) -> NDArray[np.bool_]:
        return (self.owned_from <= positions) & (positions <= self.owned_to)


def search(image: Pixels, detect: Detect, min_score: float) -> Floats:
    tiles = list(product(_spans(image.shape[0]), _spans(image.shape[1])))
    height, width = (span.length for span in tiles[0])
    batch = np.zeros((len(tiles), height, width, 3), np.uint8)
    for pixels, (rows, columns) in zip(batch, tiles, strict=True):
        part = image[rows.start : rows.start + height, columns.start : columns.start + width]
        pixels[: part.shape[0], : part.shape[1]] = part
    kept = []
    for found, (rows, columns) in zip(detect(batch, min_score), tiles, strict=True):
        placed = detections.moved(found, 1, (columns.start, rows.start))
        x, y = detections.centres(placed).T
        kept.append(placed[columns.owns(x) & rows.owns(y)])
    return np.concatenate(kept)


def _spans(length: int) -> list[Span]:
    count = max(1, ceil((length - OVERLAP) / (TILE_SIDE - OVERLAP)))
    size = 32 * ceil((length + (count - 1) * OVERLAP) / count / 32)
    starts = np.linspace(0, max(length - size, 0), count).round().astype(int).tolist()
    middles = ((start + size + following) / 2 for start, following in pairwise(starts))
    owned = pairwise([0, *middles, length])
    return [
        Span(start, size, first - SLACK, last + SLACK)
        for start, (first, last) in zip(starts, owned, strict=True)
    ]
