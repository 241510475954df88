"""The joint assignment: in one photo a face is one student and a student is one face."""

import numpy as np
from numpy.typing import NDArray

Odds = NDArray[np.float64]

# However full the room looks, this many strangers and absentees are still allowed for.
ALWAYS_POSSIBLE = 3
MAX_PRIOR_ODDS = 0.1
ROUNDS = 25


def probabilities(log_ratios: NDArray[np.floating]) -> tuple[Odds, Odds]:
    """Faces by students: the probability of each pair over all assignments, and its odds alone.

    Belief propagation (Williams and Lau, 2014), while estimating how many of the faces are on
    the roster at all. In a photo of another course that is none, so far more evidence is needed.
    """
    face_count, student_count = log_ratios.shape
    ratios = np.exp(np.minimum(log_ratios, 28), dtype=np.float64)
    faces, students = np.nonzero(ratios > 0.02)
    to_face, known = np.ones(len(faces)), 0.0
    for _ in range(ROUNDS):
        strangers, absent = face_count - known, student_count - known
        prior = (known + 1) / (absent + ALWAYS_POSSIBLE) / (strangers + ALWAYS_POSSIBLE)
        prior = min(prior, MAX_PRIOR_ODDS)
        odds = prior * ratios[faces, students]
        claims = odds * to_face
        totals = 1 + np.bincount(faces, claims)[faces]
        to_student = odds / (totals - claims)
        to_face = 1 / (1 + np.bincount(students, to_student)[students] - to_student)
        known = min(float((claims / totals).sum()), face_count, student_count)
    joint = np.zeros_like(ratios)
    joint[faces, students] = claims / totals
    return joint, prior * ratios
