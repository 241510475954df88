"""A session's photos add up, and so would their mistakes: each gives a stranger another chance."""

from collections import Counter
from statistics import fmean

from adsum.vision.calibration import Calibration
from adsum.vision.matching import Decision, Match

# How many of the session's earlier faces bear each name, by decision.
Earlier = Counter[tuple[int | None, Decision]]


def given_earlier(matches: list[Match], earlier: Earlier, calibration: Calibration) -> list[Match]:
    """The n-th photo of the same people needs n² times the odds to mark someone new.

    That holds a session's wrong marks near those of one photo. The students whom it matches
    tell how often its seats were seen before, so another part of the room is a first photo.
    """
    times_seen = [
        earlier[student, Decision.MATCHED] + earlier[student, Decision.SUGGESTED]
        for student, decision, _ in matches
        if decision == Decision.MATCHED
    ]
    if not any(times_seen):
        return matches
    needed = 1 - (1 - calibration.matched) / (1 + fmean(times_seen)) ** 2

    def falls_short(match: Match) -> bool:
        is_new = match.decision == Decision.MATCHED and not earlier[match.student, match.decision]
        return is_new and match.score < needed

    return [m._replace(decision=Decision.SUGGESTED) if falls_short(m) else m for m in matches]
