"""Local binary pattern histograms (Ahonen, Hadid and Pietikäinen, 2004)."""

from typing import Literal

import numpy as np
from skimage.feature import local_binary_pattern
from sklearn.metrics.pairwise import additive_chi2_kernel  # type: ignore[import-untyped]

from adsum.training.papers.method import Classifier, Samples, greys
from adsum.training.papers.neighbours import Neighbours
from adsum.vision.arrays import Floats, Pixels

GRID, NEIGHBOURS, RADIUS = 7, 8, 2
# The uniform patterns of eight neighbours, and one bin for all the others.
PATTERNS = 59


class Lbph:
    view: Literal["head"] = "head"

    def describe(self, pictures: Pixels) -> Floats:
        return np.array([_histograms(grey) for grey in greys(pictures)], np.float32)

    def fit(self, samples: Samples, seed: int) -> Classifier:
        nearest = Neighbours(samples.features, samples.people, _chi_square)
        originals = samples.is_original
        threshold = nearest.threshold(samples.features[originals], samples.people[originals])
        return Classifier(lambda faces: nearest.guess(faces, threshold), samples.features.size)


def _histograms(grey: Pixels) -> Floats:
    patterns = local_binary_pattern(grey, NEIGHBOURS, RADIUS, "nri_uniform")  # type: ignore[no-untyped-call]
    rows, columns = (np.arange(length) * GRID // length for length in grey.shape)
    bins = (rows[:, None] * GRID + columns) * PATTERNS + patterns.astype(np.intp)
    return np.bincount(bins.ravel(), minlength=GRID**2 * PATTERNS) / grey.size


def _chi_square(faces: Floats, stored: Floats) -> Floats:
    return -additive_chi2_kernel(faces, stored)
