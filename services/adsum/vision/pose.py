"""Which way a head is turned, from its five landmarks."""

from adsum.vision.align import TEMPLATE, as_complex, as_pairs, frames
from adsum.vision.arrays import Floats

NOSE = 2
# About 15 degrees.
TURNED = 0.13


def poses(landmarks: Floats) -> Floats:
    """How far each nose lies to the viewer's right and down from its usual place: (n, 2).

    The unit is the usual distance between the eyes. Tilting the head sideways changes neither.
    """
    origins, steps = frames(landmarks, 1)
    in_crop = (as_complex(landmarks) - origins[:, None]) / steps[:, None] + (0.5 + 0.5j)
    offsets = in_crop - TEMPLATE
    others = (offsets.sum(axis=1) - offsets[:, NOSE]) / 4
    return as_pairs((offsets[:, NOSE] - others) / abs(TEMPLATE[1] - TEMPLATE[0]))
