"""Simulated classes of held-out people, to calibrate and to measure a model on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from adsum.errors import AdsumError
from adsum.training.augment import classroom_view
from adsum.training.dataset import Faces
from adsum.training.labels import SAME_PERSON, centred_teacher, cleaned_people, person_means
from adsum.vision.align import resize
from adsum.vision.arrays import Embed, Floats, Indices, Pixels, unit
from adsum.vision.evidence import Gallery

MIN_PEOPLE = 10
PHOTOS_A_PERSON = 6


# Makes of an aligned crop what a class photo would show, at this side.
View = Callable[[Pixels, int, Generator], Pixels]


class Scenario(NamedTuple):
    name: str
    roster: int
    present: int
    visitors: int
    # The roster and the visitors are the people who look most like one seed person.
    alike: bool = False
    # How many earlier days' faces a teacher has confirmed.
    confirmed: int = 0


SCENARIOS = (
    Scenario("class of 3", 3, 1, 1, alike=True),
    Scenario("class of 10", 10, 8, 1),
    Scenario("10 who look alike, with visitors", 10, 7, 2, alike=True),
    Scenario("class of 60", 60, 48, 4),
    Scenario("class of 500", 500, 400, 25),
    Scenario("60 who look alike, with visitors", 60, 45, 8, alike=True),
    Scenario("another course's photo", 60, 0, 50),
    Scenario("another course's photo, of people alike", 40, 0, 40, alike=True),
    Scenario("one stranger", 60, 0, 1, alike=True),
    Scenario("class of 60, third day", 60, 48, 4, confirmed=2),
    Scenario("class of 240, fifth day", 240, 192, 12, confirmed=4),
)


class Class(NamedTuple):
    faces: Floats
    # The person whom each face shows; a visitor's is not among the gallery's owners.
    truth: Indices
    gallery: Gallery


@dataclass(frozen=True)
class People:
    """Each person's photos, embedded both as a portrait and as a face in a classroom."""

    portraits: list[Floats]
    views: list[Floats]
    # The few dimensions in which people differ most, such as sex, age and ancestry.
    looks: Floats
    families: Indices

    def classes(self, scenario: Scenario, students: int, rng: Generator) -> Iterator[Class]:
        """Enough classes to hold about this many students, or each person a dozen times."""
        for _ in range(max(min(students, 12 * len(self.views)) // max(scenario.roster, 6), 1)):
            yield self._class(scenario, rng)

    def _class(self, scenario: Scenario, rng: Generator) -> Class:
        photos = np.array([len(own) for own in self.views])
        pool = rng.permutation(len(photos))
        if scenario.alike:
            seed = pool[0] if not scenario.present else pool[photos[pool] > 1][0]
            distance = np.linalg.norm(self.looks - self.looks[seed], axis=1)
            distance[self.families == self.families[seed]] = 0
            pool = np.argsort(distance + rng.random(len(pool)) * 1e-3)
        # With few people the class shrinks, and keeps its proportions.
        usable = (photos > bool(scenario.present)).sum()
        share = min(1, usable / (scenario.roster + scenario.visitors + 2))
        roster, here, visiting = (int(np.ceil(count * share)) for count in scenario[1:4])
        # Someone with one photo can be away or a visitor, but is never matched with that photo.
        # On a later day the absent, too, have earlier faces.
        able = rng.permutation(pool[photos[pool] > 1][: roster if scenario.confirmed else here])
        rest = rng.permutation(pool[~np.isin(pool, able)][: roster - len(able) + visiting])
        enrolled, seen = [*able, *rest[visiting:]], [*able[:here], *rest[:visiting]]

        today = {person: rng.integers(photos[person]) for person in [*able, *rest]}
        templates = [self._templates(p, today[p], scenario.confirmed, rng) for p in enrolled]
        owners = np.repeat(enrolled, [len(own) for own in templates])
        faces = np.array([self.views[person][today[person]] for person in seen])
        return Class(faces, np.array(seen), Gallery(np.concatenate(templates), owners))

    def _templates(self, person: int, today: int, confirmed: int, rng: Generator) -> Floats:
        others = rng.permutation(np.delete(np.arange(len(self.views[person])), today))
        if not len(others):
            return self.portraits[person]
        earlier = self.views[person][others[1 : 1 + confirmed]]
        return np.concatenate([self.portraits[person][others[:1]], earlier])


def require_enough_people(faces: Faces) -> None:
    count = sum(len(own) > 1 for own in _distinct_people(faces)) if len(faces) else 0
    if count < MIN_PEOPLE:
        raise AdsumError(
            f"Calibration needs {MIN_PEOPLE} people with two photos each, and has {count}. "
            "Training holds at most half of its people out for it."
        )


def embed_people(faces: Faces, embed: Embed, side: int, view: View = classroom_view) -> People:
    photos = _distinct_people(faces)
    rng = np.random.default_rng(0)
    portraits, views = [], []
    for own in tqdm(photos, "Embedding", unit="person", disable=None):
        crops = [faces.crop(photo) for photo in own]
        batch = [resize(crop, side, side) for crop in crops]
        batch += [view(crop, side, rng) for crop in crops]
        own_portraits, own_views = np.split(embed(np.stack(batch)), 2)
        portraits.append(own_portraits)
        views.append(own_views)
    directions = unit(np.array([unit(own).mean(axis=0) for own in portraits]))
    directions -= directions.mean(axis=0)
    looks = directions @ np.linalg.svd(directions, full_matrices=False)[2][:8].T
    families = np.unique([faces.groups[own[0]] for own in photos], return_inverse=True)[1]
    return People(portraits, views, looks, families)


def _distinct_people(faces: Faces) -> list[Indices]:
    """Each person's photos, without the mislabelled, and without a person's second label."""
    labels = cleaned_people(faces)
    means, counts = person_means(centred_teacher(faces), labels), np.bincount(labels)
    in_folder = np.bincount(faces.people)[faces.people]
    distinct: list[int] = []
    for person in np.argsort(-counts, kind="stable").tolist():
        is_stray = counts[person] == 1 and in_folder[labels == person][0] > 1
        if not is_stray and (means[distinct] @ means[person] < SAME_PERSON).all():
            distinct.append(person)
    return [np.flatnonzero(labels == person)[:PHOTOS_A_PERSON] for person in distinct]
