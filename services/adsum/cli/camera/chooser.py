"""Decides which frames are worth sending, and which faces may be seen in them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from adsum.cli.camera.sources import Shot
from adsum.vision.arrays import Floats
from adsum.vision.tracking import Look, Tracker, clearest, key_frames, looks_in, overlaps

WINDOW_SECONDS, PHOTOS_A_WINDOW = 4, 2
# Enough for a class that files past one by one. After these, photos come no faster than this.
FIRST_PHOTOS, LATER_GAP_SECONDS = 40, 120
# Each try is a chance of a wrong match, so a face that nobody is matched to gets only three.
WAITS_SECONDS = (45, 120, inf)
MEMORY_SECONDS = 900
MIN_FACE_WIDTH = 20


@dataclass
class Person:
    sightings: int = 0
    tries: int = 0
    due: float = -inf
    matched: bool = False


class Faces(NamedTuple):
    boxes: Floats
    people: list[Person]

    def note_matches(self, matched: Floats) -> None:
        """The gateway has matched the faces in these boxes, so they need not be sent again."""
        for person, found in zip(self.people, overlaps(self.boxes, matched) > 0.4, strict=True):
            person.matched |= bool(found.any())


class Choice(NamedTuple):
    shot: Shot
    faces: Faces


class Chooser:
    """One for each session, so that it remembers no face beyond it."""

    def __init__(self) -> None:
        # People change seats, and a face that is taken for another is only left unsent.
        self._tracker = Tracker(MEMORY_SECONDS, reach=inf)
        self._people: defaultdict[int, Person] = defaultdict(Person)
        self._window: list[Choice] = []
        self._looks: defaultdict[int, list[Look]] = defaultdict(list)
        self._sent, self._sent_at = 0, -inf

    def see(self, shot: Shot, boxes: Floats, embeddings: Floats) -> list[Choice]:
        tracks = self._tracker.follow(shot.seconds, boxes, embeddings)
        for track, look in zip(tracks, looks_in(len(self._window), embeddings), strict=True):
            person = self._people[track]
            person.sightings += 1
            is_due = not person.matched and shot.seconds >= person.due
            if is_due and boxes[look.face, 2] >= MIN_FACE_WIDTH:
                self._looks[track].append(look)
        if self._looks:
            faces = Faces(boxes, [self._people[track] for track in tracks])
            self._window.append(Choice(shot, faces))
            if shot.seconds - self._window[0].shot.seconds >= WINDOW_SECONDS:
                return self.flush()
        return []

    def flush(self) -> list[Choice]:
        choices = list(self._choose()) if self._window else []
        self._window, self._looks = [], defaultdict(list)
        return choices

    def _choose(self) -> Iterator[Choice]:
        seconds = self._window[-1].shot.seconds
        allowed = min(PHOTOS_A_WINDOW, FIRST_PHOTOS - self._sent)
        allowed = max(allowed, seconds - self._sent_at >= LATER_GAP_SECONDS)
        # What one frame alone shows is seldom a face.
        steady = {
            t: clearest(own) for t, own in self._looks.items() if self._people[t].sightings > 1
        }
        wanted = defaultdict(set)
        for track, look in key_frames(steady, allowed).items():
            person = self._people[track]
            person.due, person.tries = seconds + WAITS_SECONDS[person.tries], person.tries + 1
            wanted[look.frame].add(look.face)
        for frame, faces in sorted(wanted.items()):
            self._sent, self._sent_at = self._sent + 1, seconds
            yield _showing(self._window[frame], faces)


def _showing(choice: Choice, wanted: set[int]) -> Choice:
    """Paint over the other faces, but for matched ones: they help to tell the rest apart."""
    original, (boxes, people) = choice.shot.pixels, choice.faces
    pixels = original.copy()
    corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:4]])
    places = [np.s_[y0:y1, x0:x1] for x0, y0, x1, y1 in corners.clip(0).round().astype(int)]
    for place, person in zip(places, people, strict=True):
        if not person.matched:
            pixels[place] = 128
    for face in wanted:
        pixels[places[face]] = original[places[face]]
    return choice._replace(shot=choice.shot._replace(pixels=pixels))
