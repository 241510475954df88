"""Splits a set of faces, and scores a method on each split."""

import time
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from sklearn.model_selection import StratifiedKFold  # type: ignore[import-untyped]
from tqdm import tqdm

from adsum.errors import AdsumError
from adsum.training.papers.faces import Face
from adsum.training.papers.method import NOBODY, Classifier, Method, Samples
from adsum.training.papers.policy import Levels, Name, augmented
from adsum.vision.arrays import Floats, Indices

BATCH = 256


class Split(NamedTuple):
    train: Indices
    # A face here whose person is not in `train` is a stranger's.
    test: Indices


class Score(BaseModel):
    """Rates are in percent, over the test faces of all splits."""

    # The likeliest person is the right one.
    accuracy: float
    fold_accuracies: list[float]
    tested: int
    wrong: int
    # With the unknown-face threshold, if the method has one.
    named_rightly: float | None
    named_wrongly: float | None
    strangers_named: float | None
    parameters: int
    # To describe, learn and name the faces; finding them is apart.
    cpu_seconds: float


def folds(names: Sequence[str], count: int, seed: int, strangers: int = 0) -> list[Split]:
    """Stratified by person. Someone with one picture is learnt in every fold, and never tested."""
    pictures = Counter(names)
    if len(pictures) - strangers < 2:
        raise AdsumError(
            f"At least two people are needed, besides any strangers; {len(pictures)} were found."
        )
    unknown = np.isin(names, np.random.default_rng(seed).permutation(sorted(pictures))[:strangers])
    counts = np.array([pictures[name] for name in names])
    if (most := counts[~unknown].max()) < count:
        raise AdsumError(f"{count} folds need {count} pictures of someone, and the most is {most}.")
    shared, lone = np.flatnonzero(~unknown & (counts > 1)), np.flatnonzero(~unknown & (counts == 1))
    splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # Of people with fewer pictures than folds.
        parts = list(splitter.split(shared, np.asarray(names)[shared]))
    visiting = np.flatnonzero(unknown)
    return [
        Split(np.r_[shared[train], lone], np.r_[shared[test], visiting[fold::count]])
        for fold, (train, test) in enumerate(parts)
    ]


def thinned(split: Split, names: Sequence[str], each: int, seed: int) -> Split:
    """Learn from no more than this many pictures of each person."""
    taken, kept = Counter[str](), []
    for index in np.random.default_rng(seed).permutation(split.train):
        taken[names[index]] += 1
        if taken[names[index]] <= each:
            kept.append(index)
    return Split(np.sort(kept), split.test)


class Experiment:
    """Describes each picture and each augmented copy once, for all splits and policies."""

    def __init__(self, method: Method, faces: Sequence[Face], names: Sequence[str]) -> None:
        self._method, self._faces, self._names = method, faces, np.asarray(names)
        self._features: dict[tuple[Name, int] | None, Floats] = {}

    def learn(self, train: Indices, levels: Levels, seed: int) -> tuple[Classifier, list[str]]:
        """Only these faces and their copies are learnt. Gives the name of each person's number."""
        known, people = np.unique(self._names[train], return_inverse=True)
        if len(known) < 2:
            raise AdsumError("At least two people are needed to learn from.")
        yaws = np.array([self._faces[index].yaw for index in train])
        samples = Samples(self._described()[train], people, np.arange(len(train)), yaws)
        copies = [self._described(choice)[train] for choice in levels.items()]
        return self._method.fit(samples.with_copies(copies), seed), known.tolist()

    def score(self, splits: Sequence[Split], levels: Levels, seed: int) -> Score:
        started, parameters = time.process_time(), 0
        outcomes = []
        for train, test in tqdm(splits, "Folds", disable=None, leave=False):
            classifier, known = self.learn(train, levels, seed)
            guesses = classifier.guess(self._described()[test])
            numbers = {name: number for number, name in enumerate(known)}
            truth = np.array([numbers.get(name, NOBODY) for name in self._names[test]])
            enrolled = truth != NOBODY
            named = enrolled if guesses.known is None else guesses.known
            outcomes.append((enrolled, enrolled & (guesses.people == truth), named))
            parameters = max(parameters, classifier.size)
        enrolled, right, named = map(np.concatenate, zip(*outcomes, strict=True))
        if not enrolled.any():
            raise AdsumError("Nobody in the test folder has a folder of the same name to learn.")
        refuses = guesses.known is not None
        return Score(
            accuracy=_percent(right[enrolled]),
            fold_accuracies=[_percent(hits[own]) for own, hits, _ in outcomes],
            tested=int(enrolled.sum()),
            wrong=int((enrolled & ~right).sum()),
            named_rightly=_percent((named & right)[enrolled]) if refuses else None,
            named_wrongly=_percent((named & ~right)[enrolled]) if refuses else None,
            strangers_named=_percent(named[~enrolled]) if refuses and not enrolled.all() else None,
            parameters=parameters,
            cpu_seconds=round(time.process_time() - started, 1),
        )

    def _described(self, choice: tuple[Name, int] | None = None) -> Floats:
        if choice not in self._features:
            views = [getattr(face, self._method.view) for face in self._faces]
            views = [augmented(view, *choice) for view in views] if choice else views
            batches = (np.stack(views[at : at + BATCH]) for at in range(0, len(views), BATCH))
            self._features[choice] = np.concatenate([*map(self._method.describe, batches)])
        return self._features[choice]


def _percent(hits: np.ndarray) -> float:
    return round(100 * float(hits.mean()), 2)
