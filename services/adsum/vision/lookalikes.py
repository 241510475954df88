"""Finds one face that is enrolled as two students."""

from collections.abc import Iterator

import numpy as np

from adsum.vision.arrays import Indices
from adsum.vision.calibration import Calibration
from adsum.vision.evidence import Gallery, log_ratios

# The share of students assumed to be in such a pair, before their faces are looked at.
STAND_INS = 0.02


def lookalikes(gallery: Gallery, calibration: Calibration) -> dict[tuple[int, int], float]:
    """The pairs of owners, the lower first, who seem to have one face, and the chance of that.

    The calibration is fitted to a photo in which each person shows once and is enrolled once at
    most. So the class is halved, in enough ways to part every pair, and one half's templates are
    shown to the other half as such photos.
    """
    students, places = np.unique(gallery.owners, return_inverse=True)
    pairs: dict[tuple[int, int], float] = {}
    for bit in range(max(len(students) - 1, 0).bit_length()):
        for side in (0, 1):
            shown = (places >> bit) % 2 == side
            others = Gallery(gallery.embeddings[~shown], places[~shown])
            enrolled = np.unique(others.owners)
            for photo in _photos(np.flatnonzero(shown), places):
                evidence = log_ratios(gallery.embeddings[photo], others, calibration)
                odds = STAND_INS / len(students) * np.exp(np.minimum(evidence, 30))
                chances = odds / (1 + odds)
                for face, column in np.argwhere(chances >= calibration.suggested):
                    one, other = sorted((places[photo[face]], enrolled[column]))
                    # A pair is judged only in the first halving that parts it.
                    if (one ^ other) % 2**bit == 0:
                        pair = int(students[one]), int(students[other])
                        pairs[pair] = max(pairs.get(pair, 0), float(chances[face, column]))
    return pairs


def _photos(templates: Indices, places: Indices) -> Iterator[Indices]:
    """Each student's first template, then each one's second, and so on."""
    while len(templates):
        _, firsts = np.unique(places[templates], return_index=True)
        yield templates[firsts]
        templates = np.delete(templates, firsts)
