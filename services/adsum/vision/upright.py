"""Works out which way up a photo is, from its faces."""

from collections.abc import Callable
from math import ceil

import numpy as np

from adsum.vision import detections
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.decode import turned
from adsum.vision.patches import SHEET, contact_sheets

Find = Callable[[Pixels], Floats]

# Faces on their side seldom score this well.
SURELY_UPRIGHT = 0.9
# About what one clear face gives.
CONVINCING = 30
# Fewer may all be lucky finds in a photo that is upside down.
ENOUGH_FACES = 4


def find_upright(image: Pixels, find: Find) -> tuple[int, Pixels, Floats]:
    """The quarter turns that stand the faces up, the image so turned, and its detections."""
    best = 0, image, find(image)
    if _score_well(best[2]) or _are_best_as_they_stand(image, best[2], find):
        return best
    # The photo is more likely as it came, so another way up must be clearly better.
    to_beat = 1.2 * _evidence(best[2])
    for turns in (1, 3, 2):
        view = turned(image, turns)
        found = find(view)
        if _evidence(found) > to_beat:
            best, to_beat = (turns, view, found), _evidence(found)
    return best


def _score_well(found: Floats) -> bool:
    """Looks at the best quarter, since a crowd on its side holds a lucky face or two."""
    best = found[: ceil(len(found) / 4), detections.SCORE]
    return bool(len(best) and best.mean() >= SURELY_UPRIGHT)


def _are_best_as_they_stand(image: Pixels, found: Floats, find: Find) -> bool:
    """Spares a crowd of small or turned faces three more searches of the whole photo."""
    if len(found) < ENOUGH_FACES:
        return False
    (sheet,) = contact_sheets(image, np.resize(found, (SHEET**2, detections.COLUMNS)))
    as_it_is, *others = (_evidence(find(turned(sheet, turns))) for turns in range(4))
    return as_it_is > max(CONVINCING, 1.5 * max(others))


def _evidence(found: Floats) -> float:
    odds = found[:, detections.SCORE] / (1.01 - found[:, detections.SCORE])
    return float((odds**2).sum())
