"""Picks the faces to keep from a video of one person: sharp, and of differing pose."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from adsum.vision.arrays import Floats, Pixels, unit
from adsum.vision.portrait import UnusablePortraitError
from adsum.vision.tracking import SAME_FACE

MAX_TAKES = 5
# Poses nearer than this, about eight degrees, add nothing to each other.
MIN_POSE_GAP = 0.07
# Shares of the video's best.
MIN_SHARPNESS, MIN_QUALITY = 0.5, 0.75
# A turned head is less like the usual look than the next frame is.
STILL_THEM = 0.5
# Someone else who fills this share of the frames that the subject does might be the student.
RIVAL = 0.3


def choose_takes(crops: Sequence[Pixels], embeddings: Floats, poses: Floats) -> list[int]:
    """The most frontal comes first."""
    theirs = _subject(unit(embeddings))
    sharpness = np.array([_sharpness(crops[index]) for index in theirs])
    quality = np.linalg.norm(embeddings[theirs], axis=1)
    sharp = sharpness >= MIN_SHARPNESS * np.quantile(sharpness, 0.9)
    good = theirs[sharp & (quality >= MIN_QUALITY * quality[sharp].max())]
    chosen = [int(good[np.linalg.norm(poses[good], axis=1).argmin()])]
    while len(chosen) < MAX_TAKES:
        gaps = np.linalg.norm(poses[good, None] - poses[chosen], axis=2).min(axis=1)
        if gaps.max() < MIN_POSE_GAP:
            break
        chosen.append(int(good[gaps.argmax()]))
    return chosen


def _subject(directions: Floats) -> np.ndarray:
    similarity = directions @ directions.T
    _, people = connected_components(similarity >= SAME_FACE, directed=False)
    sizes = np.bincount(people)
    subject = np.flatnonzero(people == sizes.argmax())
    usual = subject[similarity[subject].sum(axis=1).argmax()]
    others = people[similarity[:, subject].max(axis=1) < STILL_THEM]
    if len(others) and np.bincount(others).max() > RIVAL * len(subject):
        raise UnusablePortraitError(
            "The video seems to show two or more people in turn. Film the student alone, turning "
            "their head slowly."
        )
    return subject[similarity[usual, subject] >= STILL_THEM]


def _sharpness(crop: Pixels) -> float:
    """Fine detail in the middle of the face, for its contrast."""
    margin = len(crop) // 5
    grey = cv2.cvtColor(crop[margin:-margin, margin:-margin], cv2.COLOR_RGB2GRAY)
    return float(cv2.Laplacian(grey, cv2.CV_32F).std() / (grey.std() + 1))
