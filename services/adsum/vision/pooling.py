"""Pools what the frames of a pan say of each person.

Frames of one face are not independent, and an average of them is nothing that the model was
calibrated on. So each frame is matched as the photo that it is, and the frames then vote.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from adsum.vision.arrays import Floats, unit
from adsum.vision.calibration import Calibration
from adsum.vision.evidence import Gallery
from adsum.vision.matching import NOBODY, Decision, Match, match_faces
from adsum.vision.tracking import Look, Tracker, clearest, key_frames, looks_in

PATIENCE_SECONDS = 2
# A person's clearest looks vote. They are picked before anyone knows whom they resemble.
VOTERS = 5
# Two tracks this alike, never seen together, are one person whom the camera passed twice.
SAME_PERSON = 0.8
MAX_KEY_FRAMES = 40

Track = list[Look]


class Seen(NamedTuple):
    """The faces of one frame."""

    seconds: float
    boxes: Floats
    embeddings: Floats


def pool(frames: Sequence[Seen], gallery: Gallery, calibration: Calibration) -> dict[Look, Match]:
    """A match for each person, and the one look by which a teacher can check it."""
    own: dict[Look, Match] = {}
    for number, frame in enumerate(frames):
        matches = match_faces(frame.embeddings, gallery, calibration)
        own.update(zip(looks_in(number, frame.embeddings), matches, strict=True))
    tracks = _joined(_tracks(frames), frames)
    verdicts = _one_each(tracks, [vote(track, own, calibration) for track in tracks])
    # A face that one frame alone shows, and that is nobody's, is seldom a face.
    choices = {
        index: _evidence(tracks[index], own, match)
        for index, match in verdicts.items()
        if match.student is not None or len(tracks[index]) > 1
    }
    return {look: verdicts[index] for index, look in key_frames(choices, MAX_KEY_FRAMES).items()}


def vote(track: Track, own: Mapping[Look, Match], calibration: Calibration) -> Match:
    """Matched only if most voters, and at least two, are; and no look is matched to another."""
    voters = [own[look] for look in sorted(track, key=lambda look: -look.quality)[:VOTERS]]
    sure = {own[look].student for look in track if own[look].decision == Decision.MATCHED}
    totals: defaultdict[int, float] = defaultdict(float)
    for match in [*voters, *(own[look] for look in track if own[look].student in sure)]:
        if match.student is not None:
            totals[match.student] += match.score
    if not totals:
        return NOBODY
    student = max(totals, key=totals.__getitem__)
    scores = [match.score if match.student == student else 0.0 for match in voters]
    votes = Counter((match.student, match.decision) for match in voters)[student, Decision.MATCHED]
    if votes > max(len(voters) / 2, 1) and sure == {student}:
        return Match(student, Decision.MATCHED, median_low(scores))
    mean = round(sum(scores) / len(scores), 5)
    if student in sure or mean >= calibration.suggested:
        return Match(student, Decision.SUGGESTED, max(mean, calibration.suggested))
    return NOBODY


def _tracks(frames: Sequence[Seen]) -> list[Track]:
    tracker, tracks = Tracker(PATIENCE_SECONDS), defaultdict(list)
    for number, frame in enumerate(frames):
        for track, look in zip(
            tracker.follow(*frame), looks_in(number, frame.embeddings), strict=True
        ):
            tracks[track].append(look)
    return list(tracks.values())


def _joined(tracks: list[Track], frames: Sequence[Seen]) -> list[Track]:
    """One track a person, so that passing a stranger twice gives them no second chance."""
    tracks = sorted(tracks, key=len, reverse=True)
    sums = [sum(frames[frame].embeddings[face] for frame, face, _ in track) for track in tracks]
    directions = unit(np.array(sums))
    people: dict[int, Track] = {}
    for index, track in enumerate(tracks):
        alike = np.flatnonzero(directions[:index] @ directions[index] >= SAME_PERSON).tolist()
        same = (other for other in alike if other in people and not _together(people[other], track))
        people.setdefault(next(same, index), []).extend(track)
    return list(people.values())


def _one_each(tracks: Sequence[Track], verdicts: Sequence[Match]) -> dict[int, Match]:
    """Settles the tracks that bear one name."""
    kept: dict[int, Match] = {}
    holders: defaultdict[int | None, list[int]] = defaultdict(list)
    order = sorted(
        enumerate(verdicts), key=lambda each: (each[1].decision != Decision.MATCHED, -each[1].score)
    )
    for index, match in order:
        stronger = holders[match.student] if match.student is not None else []
        rival = next((each for each in stronger if _together(tracks[each], tracks[index])), None)
        if rival is not None:  # They are two people, so one of them is misnamed.
            if match.decision == Decision.MATCHED:
                kept[rival] = kept[rival]._replace(decision=Decision.SUGGESTED)
            kept[index] = NOBODY
        elif not stronger or match.decision != Decision.MATCHED:
            kept[index] = match
            stronger.append(index)
    return kept


def _together(first: Track, second: Track) -> bool:
    return not {look.frame for look in first}.isdisjoint(look.frame for look in second)


def _evidence(track: Track, own: Mapping[Look, Match], verdict: Match) -> list[Look]:
    """The looks that bear the verdict out: a confirmed face becomes the student's template."""
    if verdict.student is None:
        return clearest(track)
    agreeing = [look for look in track if own[look].student == verdict.student]
    if verdict.decision == Decision.MATCHED:
        agreeing = [look for look in agreeing if own[look].decision == Decision.MATCHED]
    return clearest(agreeing)
