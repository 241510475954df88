"""Names a face by the nearest stored one, or calls it unknown."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from adsum.training.papers.method import Guesses
from adsum.vision.arrays import Floats, Indices

# No paper says how it set its threshold. Ours lets in about this share of strangers.
STRANGERS_LET_IN = 0.05
MAX_PROBES = 200

Distances = Callable[[Floats, Floats], Floats]


class Neighbours(NamedTuple):
    stored: Floats
    owners: Indices
    distances: Distances

    def threshold(self, faces: Floats, people: Indices) -> float:
        """To everyone but its own person, each of these faces is a stranger."""
        step = -(-len(faces) // MAX_PROBES)
        distances = self.distances(faces[::step], self.stored)
        distances[people[::step, None] == self.owners] = np.inf
        return float(np.quantile(distances.min(axis=1), STRANGERS_LET_IN))

    def guess(self, faces: Floats, threshold: float) -> Guesses:
        distances = self.distances(faces, self.stored)
        return Guesses(self.owners[distances.argmin(axis=1)], distances.min(axis=1) < threshold)
