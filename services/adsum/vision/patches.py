"""Looks again at possible faces, each cut out at the size that the detector sees best."""

from math import ceil

import numpy as np

from adsum.vision import detections
from adsum.vision.align import Points, as_complex, as_pairs, cut
from adsum.vision.arrays import Detect, Floats, Pixels

PATCH = 64
# A sheet holds this many by this many patches.
SHEET = 3
# A patch's side, in faces.
CONTEXT = 2.4


def contact_sheets(image: Pixels, found: Floats) -> Pixels:
    """A patch round each detection, in reading order."""
    patches = np.zeros((ceil(len(found) / SHEET**2) * SHEET**2, PATCH, PATCH, 3), np.uint8)
    for patch, origin, step in zip(patches, *_frames(found), strict=False):
        patch[:] = cut(image, origin, step, PATCH)
    grid = patches.reshape(-1, SHEET, SHEET, PATCH, PATCH, 3).swapaxes(2, 3)
    return grid.reshape(-1, SHEET * PATCH, SHEET * PATCH, 3)


def second_look(image: Pixels, doubts: Floats, detect: Detect, min_score: float) -> Floats:
    """The faces that are really at these places, in the image's pixels."""
    if not len(doubts):
        return doubts
    by_sheet = detect(contact_sheets(image, doubts), min_score)
    found = np.concatenate(by_sheet)
    sheets = np.repeat(range(len(by_sheet)), [len(each) for each in by_sheet])
    cells, within = np.divmod(detections.centres(found).clip(0, SHEET * PATCH - 1), PATCH)
    patches = ((sheets * SHEET + cells[:, 1]) * SHEET + cells[:, 0]).astype(np.intp)
    # A face at a patch's edge is a neighbour, cut in two; it has a patch of its own.
    whole = (abs(within - PATCH / 2) + found[:, 2:4] / 2 < PATCH / 2).all(axis=1)
    kept = whole & (patches < len(doubts))
    origins, steps = (each[patches[kept]] for each in _frames(doubts))
    offsets = as_pairs(origins) - steps[:, None] * PATCH * cells[kept]
    return detections.moved(found[kept], steps, offsets)


def _frames(found: Floats) -> tuple[Points, Floats]:
    steps = CONTEXT * detections.sizes(found) / PATCH
    return as_complex(detections.centres(found)) - steps * PATCH / 2 * (1 + 1j), steps
