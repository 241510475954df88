"""Finds the subject of a portrait."""

from functools import partial

import numpy as np

from adsum.errors import AdsumError
from adsum.vision import detections
from adsum.vision.align import resize
from adsum.vision.arrays import Detect, Floats, Pixels
from adsum.vision.locate import MIN_SCORE, find_faces
from adsum.vision.upright import find_upright

MIN_FACE_WIDTH = 20
# A second face this prominent, as a share of the first, might as well be the subject.
RIVAL = 0.7


class UnusablePortraitError(AdsumError):
    pass


def find_subject(image: Pixels, detect: Detect) -> tuple[Pixels, Floats]:
    """The portrait stood upright, and a table of one detection."""
    _, upright, found = find_upright(image, partial(glance, detect=detect))
    if not len(found) or detections.sizes(found).max() < max(image.shape) / 8:
        _, upright, found = find_upright(image, partial(find_faces, detect=detect))
    return upright, choose_subject(found, upright)


def glance(image: Pixels, detect: Detect, side: int = 192) -> Floats:
    """Search a thumbnail, with a margin: YuNet misses a face that touches every edge."""
    scale = 0.8 * side / max(image.shape[:2])
    height, width = (max(1, round(length * scale)) for length in image.shape[:2])
    top, left = (side - height) // 2, (side - width) // 2
    canvas = np.full((1, side, side, 3), 127, np.uint8)
    canvas[0, top : top + height, left : left + width] = resize(image, width, height)
    offset = (0.5 - left) / scale - 0.5, (0.5 - top) / scale - 0.5
    return detections.moved(detect(canvas, MIN_SCORE)[0], 1 / scale, offset)


def choose_subject(found: Floats, image: Pixels) -> Floats:
    if not len(found):
        raise UnusablePortraitError(
            "No face was found. Use a photo of the student facing the camera, in good light."
        )
    prominence = _prominence(found, image)
    subject, *others = np.argsort(-prominence)
    if others and prominence[others[0]] > RIVAL * prominence[subject]:
        raise UnusablePortraitError(
            "The photo shows two or more faces that are about equally prominent, so it is not "
            "clear whose portrait it is. Crop it to the student."
        )
    if (width := found[subject, detections.WIDTH]) < MIN_FACE_WIDTH:
        raise UnusablePortraitError(
            f"The face is only {width:.0f} pixels wide, and a portrait needs {MIN_FACE_WIDTH}."
        )
    return found[subject : subject + 1]


def _prominence(found: Floats, image: Pixels) -> Floats:
    """Size, less for a face that is off centre, doubtful, or cut by the frame."""
    frame = np.array(image.shape[1::-1])
    across, down = (2 * detections.centres(found) / frame - 1).T
    central = np.exp(-0.8 * across**2 - 0.3 * down**2)
    inside = np.minimum(found[:, :2] + found[:, 2:4], frame) - np.maximum(found[:, :2], 0)
    visible = np.sqrt(np.maximum(inside, 0).prod(axis=1))
    return np.asarray(visible * central * found[:, detections.SCORE], np.float32)
