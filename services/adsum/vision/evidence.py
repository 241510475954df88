"""How strongly each face speaks for each student, given the rest of the class."""

from typing import NamedTuple

import numpy as np

from adsum.vision.arrays import Floats, Indices, unit
from adsum.vision.calibration import Calibration

# A cohort of this many counts as much as what is assumed of people in general.
COHORT_PRIOR = 12
# The calibration has seen no smaller class, so its weights are not carried beyond this one.
SMALLEST_CLASS = 3
# Templates this alike are the same look, and share one weight.
SAME_LOOK = 0.9

_CONTEXT = (
    "one",
    "face_quality",
    "student_quality",
    "templates",
    "face_spread",
    "student_spread",
    "no_cohort",
)
TERMS = (
    *_CONTEXT,
    *(f"similarity*{name}" for name in _CONTEXT),
    "face_mean",
    "student_mean",
    "raw",
)


class Gallery(NamedTuple):
    """Templates, a row each, and the student whom each belongs to."""

    embeddings: Floats
    owners: Indices


def varied(embeddings: list[Floats], count: int) -> list[Floats]:
    """At most `count`, without those that most repeat a better one."""
    if len(embeddings) <= count:
        return embeddings
    rows = np.array(embeddings)
    rows = rows[np.argsort(-np.linalg.norm(rows, axis=1), kind="stable")]
    likeness = np.tril(unit(rows) @ unit(rows).T + 1, -1).max(axis=1)
    return list(rows[np.argsort(likeness, kind="stable")[:count]])


def log_ratios(faces: Floats, gallery: Gallery, calibration: Calibration) -> Floats:
    """Faces by students, in sorted order: the log likelihood ratio of being that student."""
    students = len(np.unique(gallery.owners))
    # Below the smallest class that was calibrated, nothing shows up a look-alike, so ask for more.
    penalty = 2 * np.log(min(students / SMALLEST_CLASS, 1))
    total = np.full((len(faces), students), penalty, np.float32)
    for name, term in terms(faces, gallery, calibration.portrait_length).items():
        total += calibration.weights[name] * term
    return total


def terms(faces: Floats, gallery: Gallery, portrait_length: float | None) -> dict[str, Floats]:
    """Each of `TERMS`, shaped to broadcast over faces by students, the latter in sorted order."""
    students, student_quality, counts = _students(gallery, portrait_length)
    directions = unit(faces)
    # What the whole class has in common, in looks or in this photo's light, tells nobody apart.
    enrolled, seen = _centred(students), _centred(directions)
    similarity = seen @ enrolled.T
    face_mean, face_spread = _rivals(similarity, faces.shape[1])
    student_mean, student_spread = _rivals(similarity.T, faces.shape[1])
    context = (
        np.ones((1, 1), np.float32),
        _quality(faces, portrait_length)[:, None] - 1,
        student_quality[None] - 1,
        1 - 1 / counts[None],
        face_spread[:, None],
        student_spread[None],
        # In a tiny class, a look-alike cannot be told by resembling everyone else as well.
        np.full((1, 1), 1 / max(len(students), SMALLEST_CLASS), np.float32),
    )
    scaled = [similarity * term for term in context]
    others = face_mean[:, None], student_mean[None], directions @ students.T
    return dict(zip(TERMS, [*context, *scaled, *others], strict=True))


def _quality(embeddings: Floats, portrait_length: float | None) -> Floats:
    if portrait_length is None:
        return np.ones(len(embeddings), np.float32)
    return np.clip(np.linalg.norm(embeddings, axis=1) / portrait_length, 0.2, 1.3)


def _students(gallery: Gallery, portrait_length: float | None) -> tuple[Floats, Floats, Floats]:
    """Each student's direction, mean quality and effective number of templates."""
    order = np.argsort(gallery.owners, kind="stable")
    _, starts, sizes = np.unique(gallery.owners[order], return_index=True, return_counts=True)
    directions = unit(gallery.embeddings[order])
    quality = _quality(gallery.embeddings[order], portrait_length)
    repeats = np.ones(len(order), np.float32)
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        own = directions[start : start + size]
        repeats[start : start + size] = (own @ own.T > SAME_LOOK).sum(axis=1)
    # Small, blurred faces resemble each other, so they must not outvote a sharp one.
    weights = quality**2 / repeats
    totals = np.add.reduceat(weights, starts)
    return (
        unit(np.add.reduceat(directions * weights[:, None], starts)),
        np.add.reduceat(quality * weights, starts) / totals,
        totals**2 / np.add.reduceat(weights**2 * repeats, starts),
    )


def _centred(directions: Floats) -> Floats:
    return unit(directions - directions.sum(axis=0) / (len(directions) + COHORT_PRIOR))


def _rivals(similarity: Floats, dimensions: int) -> tuple[Floats, Floats]:
    """Each row's mean and log spread without its best score, drawn to zero when it is short."""
    best = similarity.max(axis=1)
    count = similarity.shape[1] - 1 + COHORT_PRIOR
    mean = (similarity.sum(axis=1) - best) / count
    usual = 1.5 / min(dimensions, 128)
    variance = ((similarity**2).sum(axis=1) - best**2 + COHORT_PRIOR * usual) / count
    return mean, np.log(variance / usual) / 2
