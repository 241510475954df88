"""Eigenfaces (Turk and Pentland, 1991), as three of the papers use them."""

from typing import Literal

import cv2
import numpy as np
from sklearn.decomposition import PCA  # type: ignore[import-untyped]
from sklearn.metrics.pairwise import euclidean_distances  # type: ignore[import-untyped]

from adsum.training.papers.method import Classifier, Samples, greys
from adsum.training.papers.neighbours import Neighbours
from adsum.vision.arrays import Floats, Indices, Pixels
from adsum.vision.pose import TURNED

COMPONENTS = 100
# The online paper has 24 training pictures for 6 in its best trial. It gives no range of levels.
LIT_COPIES, MAX_BRIGHTENING = 3, 50


class Eigenfaces:
    """The nearest training face in face space."""

    view: Literal["head"] = "head"

    def describe(self, pictures: Pixels) -> Floats:
        return np.array(greys(pictures), np.float32).reshape(len(pictures), -1)

    def fit(self, samples: Samples, seed: int) -> Classifier:
        # Faces that shaped a space lie further apart in it than new ones do, so the threshold is
        # read from a second space, on people who had no part in it.
        aside = samples.people % 4 == 0
        others = Samples._make(column[~aside] for column in samples)
        pca, nearest = self._face_space(others, seed)
        strangers = aside & samples.is_original
        projected = pca.transform(samples.features[strangers])
        threshold = nearest.threshold(projected, samples.people[strangers])
        pca, nearest = self._face_space(samples, seed)
        size = pca.components_.size + pca.mean_.size + nearest.stored.size
        return Classifier(lambda faces: nearest.guess(pca.transform(faces), threshold), size)

    def _classes(self, samples: Samples) -> tuple[Indices, int]:
        """Each sample's class, of which the mean is kept; and how many eigenfaces are wanted."""
        return np.arange(len(samples.people)), COMPONENTS

    def _face_space(self, samples: Samples, seed: int) -> tuple[PCA, Neighbours]:
        classes, wanted = self._classes(samples)
        components = min(wanted, *samples.features.shape)
        pca = PCA(components, svd_solver="randomized", iterated_power=2, random_state=seed)
        with np.errstate(all="ignore"):  # One face alone has no variance.
            projected = pca.fit(samples.features).transform(samples.features)
        _, firsts, counts = np.unique(classes, return_index=True, return_counts=True)
        sums = np.zeros((len(counts), components), np.float32)
        np.add.at(sums, classes, projected)
        return pca, Neighbours(sums / counts[:, None], samples.people[firsts], euclidean_distances)


class ClassEigenfaces(Eigenfaces):
    """Dubey: a person's front, left and right are three classes, with an eigenface for each."""

    def _classes(self, samples: Samples) -> tuple[Indices, int]:
        sides = np.digitize(samples.yaws, [-TURNED, TURNED])
        distinct, classes = np.unique(3 * samples.people + sides, return_inverse=True)
        return classes, len(distinct)


class OnlinePca(Eigenfaces):
    """Budiharto: equalised faces, learnt again at random levels of brightness."""

    def describe(self, pictures: Pixels) -> Floats:
        equalised = [cv2.equalizeHist(grey) for grey in greys(pictures)]
        return np.array(equalised, np.float32).reshape(len(pictures), -1)

    def fit(self, samples: Samples, seed: int) -> Classifier:
        shape = (LIT_COPIES, len(samples.people), 1)
        levels = np.random.default_rng(seed).uniform(-MAX_BRIGHTENING, MAX_BRIGHTENING, shape)
        lit = [np.clip(samples.features + level, 0, 255) for level in levels.astype(np.float32)]
        return super().fit(samples.with_copies(lit), seed)
