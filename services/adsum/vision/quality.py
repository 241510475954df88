"""What a face's pixels say of its photo: too small, blurred, dark or turned."""

import cv2
import numpy as np

from adsum.vision.align import as_complex, resize
from adsum.vision.arrays import Floats, Pixels

# Narrower than this, in pixels, a face is seldom recognised.
SMALL_FACE = 24
# A face narrower than this looks soft once enlarged, however sharp the photo.
JUDGED_FACE = 40
# Of 400 training portraits 99 % lay above 0.33; blurred by a 40th of their side, most lay below.
BLURRED = 0.22
# Even the eyes and highlights of a darker face pass this, if it is lit at all.
DARK = 48

_SIDE, _EDGE = 64, 10
_JUDGED_AT_MOST = 15


def sharpness(crop: Pixels) -> float:
    """The share of an aligned face's detail that a further slight blur takes away.

    It is taken in the worst direction, since a shaken camera blurs only one.
    """
    grey = resize(_grey(crop), _SIDE, _SIDE).astype(np.float32)
    softer = cv2.GaussianBlur(grey, (0, 0), 1).astype(np.float32)
    return 1 - float((_detail(softer) / _detail(grey)).max())


def mostly_blurred(crops: Pixels, widths: list[int]) -> bool:
    """Judges a photo by a spread of its larger faces, as single people move."""
    large = [face for face, width in enumerate(widths) if width >= JUDGED_FACE]
    judged = large[:: len(large) // _JUDGED_AT_MOST + 1]
    return 2 * sum(sharpness(crops[face]) < BLURRED for face in judged) > len(judged)


def is_dark(crop: Pixels) -> bool:
    return bool(np.percentile(_grey(crop)[_EDGE:-_EDGE, _EDGE:-_EDGE], 98) < DARK)


def eye_distance(landmarks: Floats) -> float:
    left, right = as_complex(landmarks)[:2]
    return float(abs(right - left))


def turn(landmarks: Floats) -> float:
    """How far the nose lies to the viewer's right of the face's middle, in eye distances."""
    left, right, nose, *mouth = as_complex(landmarks)
    return float(((nose - (left + right + sum(mouth)) / 4) / (right - left)).real)


def _grey(crop: Pixels) -> Pixels:
    return cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)


def _detail(grey: Floats) -> Floats:
    """The energy of the differences across, down, and along both diagonals."""
    face = grey[_EDGE:-_EDGE, _EDGE:-_EDGE]
    corner, right, below = face[:-1, :-1], face[:-1, 1:], face[1:, :-1]
    steps = np.stack([right - corner, below - corner, face[1:, 1:] - corner, right - below])
    return (steps**2).mean(axis=(1, 2)) + 1e-6
