"""Decides who each face in a photo is."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from adsum.vision.arrays import Floats, unit
from adsum.vision.assignment import Odds, probabilities
from adsum.vision.calibration import Calibration
from adsum.vision.evidence import Gallery, log_ratios

# Two faces this alike are one person shown twice, as a panorama or a mirror does.
SHOWN_TWICE = 0.92
# A second student with these odds, who has no face of their own, may be a twin.
TWIN_ODDS = 200


class Decision(StrEnum):
    """`matched` marks the student. `suggested` names them, but is left to the teacher."""

    MATCHED = "matched"
    SUGGESTED = "suggested"
    UNKNOWN = "unknown"


class Match(NamedTuple):
    student: int | None
    decision: Decision
    score: float


NOBODY = Match(None, Decision.UNKNOWN, 0.0)


def match_faces(faces: Floats, gallery: Gallery, calibration: Calibration) -> list[Match]:
    """One match a face. No student is given to two."""
    matches = [NOBODY] * len(faces)
    if not len(faces) or not len(gallery.owners):
        return matches
    students = np.unique(gallery.owners).tolist()
    evidence = log_ratios(faces, gallery, calibration)
    evidence[_repeated(faces, evidence)] = -np.inf
    joint, odds = probabilities(evidence)

    unclaimed, taken = 1 - joint.sum(axis=0), set()
    for face in np.argsort(-joint.max(axis=1)).tolist():
        column = int(joint[face].argmax())
        score = float(joint[face, column])
        if score < calibration.suggested or column in taken:
            continue
        if _has_twin(odds[face] * (unclaimed + joint[face]), column):
            score = min(score, 0.5)
        taken.add(column)
        decision = Decision.MATCHED if score >= calibration.matched else Decision.SUGGESTED
        matches[face] = Match(students[column], decision, round(score, 5))
    return matches


def _repeated(faces: Floats, evidence: Floats) -> list[int]:
    """Copies of a face that speak less clearly than it does; they would only split its vote."""
    order = np.argsort(-evidence.max(axis=1), kind="stable")
    directions = unit(faces[order])
    repeats: list[int] = order[
        np.tril(directions @ directions.T > SHOWN_TWICE, -1).any(axis=1)
    ].tolist()
    return repeats


def _has_twin(odds: Odds, chosen: int) -> bool:
    return bool((np.delete(odds, chosen) > TWIN_ODDS).any())
