"""The product's own matching, which needs no training."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from adsum.training.papers.method import NOBODY, Classifier, Guesses, Samples
from adsum.vision.align import resize
from adsum.vision.arrays import Embed, Floats, Pixels
from adsum.vision.calibration import Calibration
from adsum.vision.evidence import Gallery
from adsum.vision.matching import Decision, match_faces


@dataclass(frozen=True)
class Embedding:
    embed: Embed
    side: int
    calibration: Calibration
    weights: int
    view: Literal["aligned"] = "aligned"

    def describe(self, pictures: Pixels) -> Floats:
        return self.embed(np.stack([resize(each, self.side, self.side) for each in pictures]))

    def fit(self, samples: Samples, seed: int) -> Classifier:
        gallery = Gallery(samples.features, samples.people)
        # The other methods always have a likeliest person, so even a faint guess is asked for.
        eager = self.calibration.model_copy(update={"suggested": 1e-9})

        def guess(faces: Floats) -> Guesses:
            matches = [match_faces(face[None], gallery, eager)[0] for face in faces]
            return Guesses(
                np.array([NOBODY if each.student is None else each.student for each in matches]),
                np.array([each.decision == Decision.MATCHED for each in matches]),
            )

        return Classifier(guess, self.weights + samples.features.size)
