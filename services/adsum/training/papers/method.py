"""What every method is: a frozen description of each picture, and a classifier fitted to those."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from adsum.vision.arrays import Floats, Indices, Pixels

Mask = NDArray[np.bool_]
NOBODY = -1


class Samples(NamedTuple):
    """A training fold, a row a sample. The pictures come first, and their augmented copies next."""

    features: Floats
    # Numbered from 0, with none left out.
    people: Indices
    # The row of the picture that each was made from.
    sources: Indices
    yaws: Floats

    @property
    def is_original(self) -> Mask:
        return self.sources == np.arange(len(self.sources))

    def with_copies(self, copies: Sequence[Floats]) -> Samples:
        """Each of `copies` holds the features of one changed copy of every sample."""
        rows = np.tile(np.arange(len(self.people)), len(copies) + 1)
        features = np.concatenate([self.features, *copies])
        return Samples(features, self.people[rows], self.sources[rows], self.yaws[rows])


class Guesses(NamedTuple):
    # The likeliest person for each face, or `NOBODY`.
    people: Indices
    # False where the method would say "unknown". None if it has no such threshold.
    known: Mask | None = None


class Classifier(NamedTuple):
    guess: Callable[[Floats], Guesses]
    # How many numbers it needs to name a face, the frozen ones included.
    size: int


class Method(Protocol):
    @property
    def view(self) -> Literal["aligned", "head"]:
        """The field of `faces.Face` that it looks at."""

    def describe(self, pictures: Pixels) -> Floats:
        """A row a picture, which depends on no other picture, so that folds can share it."""

    def fit(self, samples: Samples, seed: int) -> Classifier: ...


def greys(pictures: Pixels) -> list[Pixels]:
    return [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures]
