"""Boxes that a person has drawn, as x, y, width and height."""

from collections.abc import Sequence

import numpy as np

from adsum.vision import detections
from adsum.vision.align import cut
from adsum.vision.arrays import Detect, Floats, Pixels
from adsum.vision.locate import MIN_SCORE

# The box is enlarged to half of this, a size at which the detector does its best.
_VIEW_SIDE = 160


def overlap(one: Sequence[int], other: Sequence[int]) -> float:
    """Intersection over union."""
    across, down = (
        max(min(one[i] + one[i + 2], other[i] + other[i + 2]) - max(one[i], other[i]), 0)
        for i in (0, 1)
    )
    return across * down / (one[2] * one[3] + other[2] * other[3] - across * down)


def holds_centre(box: Sequence[int], of: Sequence[int]) -> bool:
    """A finger draws far wider than the detector does, so areas say little."""
    return all(box[i] <= of[i] + of[i + 2] / 2 <= box[i] + box[i + 2] for i in (0, 1))


def landmarks_in(image: Pixels, box: Sequence[int], detect: Detect) -> Floats:
    """Those of the one face in the box, (1, 5, 2); or (0, 5, 2) if it holds none or several."""
    corner, size = np.array(box[:2]), np.array(box[2:])
    step = 2 * float(size.max()) / _VIEW_SIDE
    left, top = corner + size / 2 - step * _VIEW_SIDE / 2
    view = cut(image, complex(left, top), step, _VIEW_SIDE)
    found = detections.without_overlaps(detect(view[None], MIN_SCORE)[0])
    found = detections.moved(found, step, (left, top))
    inside = (abs(detections.centres(found) - corner - size / 2) < size / 2).all(axis=1)
    return detections.landmarks(found[inside & (inside.sum() == 1)])
