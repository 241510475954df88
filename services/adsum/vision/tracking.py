"""Follows faces from frame to frame, by their looks and their places together."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from adsum.vision.arrays import Floats, unit

# A face is at least this like itself a moment later, and two people seldom are.
SAME_FACE = 0.6
# How far a face may lie from where it is expected, in its own widths.
REACH = 1.5
NEARLY_AS_CLEAR = 0.85


class Look(NamedTuple):
    """One face in one frame."""

    frame: int
    face: int
    # The length of its embedding.
    quality: float


@dataclass
class _Lead:
    track: int
    direction: Floats
    centre: Floats
    seen_at: float


class Tracker:
    """When in doubt it starts a new track: a split one costs little, and a mixed one misleads."""

    def __init__(self, patience: float, reach: float = REACH) -> None:
        """A face that is out of sight for more than `patience` seconds is forgotten."""
        self._patience, self._reach, self._count = patience, reach, 0
        self._leads: list[_Lead] = []

    def follow(self, seconds: float, boxes: Floats, embeddings: Floats) -> list[int]:
        """The number of each face's track."""
        self._leads = [lead for lead in self._leads if seconds - lead.seen_at <= self._patience]
        if not len(boxes):
            return []
        centres, directions = boxes[:, :2] + boxes[:, 2:4] / 2, unit(embeddings)
        links = self._links(centres, boxes[:, 2], directions) if self._leads else {}
        tracks = []
        for face, (centre, direction) in enumerate(zip(centres, directions, strict=True)):
            if lead := links.get(face):
                lead.direction = unit(lead.direction + direction)
                lead.centre, lead.seen_at = centre, seconds
            else:
                self._leads.append(lead := _Lead(self._count, direction, centre, seconds))
                self._count += 1
            tracks.append(lead.track)
        return tracks

    def _links(self, centres: Floats, widths: Floats, directions: Floats) -> dict[int, _Lead]:
        similarity = directions @ np.array([lead.direction for lead in self._leads]).T
        moves = centres[:, None] - np.array([lead.centre for lead in self._leads])
        faces, leads = _pairs(similarity)
        if not len(faces):
            return {}
        # The camera has moved as most of the faces have.
        pan = np.median(moves[faces, leads], axis=0)
        for lead in self._leads:
            lead.centre = lead.centre + pan
        near = np.linalg.norm(moves - pan, axis=2) <= self._reach * widths[:, None]
        pairs = zip(*_pairs(similarity * near), strict=True)
        return {face: self._leads[lead] for face, lead in pairs}


def _pairs(similarity: Floats) -> tuple[list[int], list[int]]:
    alike = similarity >= SAME_FACE
    rows, columns = linear_sum_assignment(similarity * alike, maximize=True)
    return rows[alike[rows, columns]].tolist(), columns[alike[rows, columns]].tolist()


def looks_in(frame: int, embeddings: Floats) -> list[Look]:
    lengths = np.linalg.norm(embeddings, axis=1).tolist()
    return [Look(frame, face, length) for face, length in enumerate(lengths)]


def clearest(looks: Collection[Look]) -> list[Look]:
    best = max(look.quality for look in looks)
    return [look for look in looks if look.quality >= NEARLY_AS_CLEAR * best]


def key_frames(choices: Mapping[int, Collection[Look]], limit: int) -> dict[int, Look]:
    """One look for each track, in as few frames as will do. Past `limit`, tracks are left out."""
    chosen: dict[int, Look] = {}
    for _ in range(limit):
        by_frame: dict[int, dict[int, Look]] = {}
        for track in sorted(choices.keys() - chosen.keys()):
            for look in choices[track]:
                by_frame.setdefault(look.frame, {})[track] = look
        if not by_frame:
            break
        chosen |= max(by_frame.values(), key=lambda shown: _worth(shown.values()))
    return chosen


def _worth(looks: Iterable[Look]) -> tuple[int, float]:
    qualities = [look.quality for look in looks]
    return len(qualities), sum(qualities)


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union, for each pair of boxes given as x, y, width and height."""
    starts = np.maximum(first[:, None, :2], second[:, :2])
    ends = np.minimum(first[:, None, :2] + first[:, None, 2:4], second[:, :2] + second[:, 2:4])
    shared = np.maximum(ends - starts, 0).prod(axis=2)
    return shared / (first[:, None, 2:4].prod(axis=2) + second[:, 2:4].prod(axis=1) - shared)
