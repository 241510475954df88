"""Fits a model's calibration on simulated classes, and measures it on others. Needs no PyTorch."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from adsum.training.classes import SCENARIOS, People, Scenario
from adsum.vision.calibration import Calibration
from adsum.vision.evidence import TERMS, terms
from adsum.vision.matching import match_faces

# The promise is under 1% of those away. Half of that leaves room for people unlike ours.
WRONG_MARKS = 0.005
THRESHOLDS = 1 - np.geomspace(0.1, 0.0002, 60)
# Wrong marks are rare, and with fewer students the unluckiest scenario would set the threshold.
STUDENTS_TO_FIT, STUDENTS_TO_MEASURE = 1500, 48_000
# Of the scenario that sets the threshold, whose rate moves by a third from one run to the next.
FURTHER_RUNS = 6
EASY_PAIRS_KEPT = 0.03
# Weighing strangers up makes the fit best at the high odds where marks are decided.
STRANGER_WEIGHT = 20
PEOPLE_TO_TRUST = 20_000


class Rates(NamedTuple):
    """Shares, at each of some thresholds."""

    found: NDArray[np.float64]
    false: NDArray[np.float64]
    swapped: NDArray[np.float64]


def calibrate(people: People, use_quality: bool = True) -> Calibration:
    rng = np.random.default_rng(1)
    lengths = np.linalg.norm(np.concatenate(people.portraits), axis=1)
    length = float(np.median(lengths)) if use_quality else None
    draft = Calibration(portrait_length=length, weights=_fit(people, length, rng), matched=1)
    # Few people hold few look-alikes, so seeing no mistake among them proves little.
    safe = 1 - len(people.views) / PEOPLE_TO_TRUST <= THRESHOLDS
    safe &= _worst_rates(people, draft, rng) <= WRONG_MARKS
    # If none is safe, a threshold of one leaves all but the certain to the teacher.
    return draft.model_copy(update={"matched": round(float(min(THRESHOLDS[safe], default=1)), 5)})


def measure(
    people: People,
    calibration: Calibration,
    scenario: Scenario,
    thresholds: NDArray[np.float64],
    rng: Generator,
) -> Rates:
    right: list[float] = []
    false: list[float] = []
    swapped: list[float] = []
    here = away = 0
    for faces, truth, gallery in people.classes(scenario, STUDENTS_TO_MEASURE, rng):
        roster = set(gallery.owners.tolist())
        present = roster.intersection(truth.tolist())
        here, away = here + len(present), away + len(roster - present)
        for person, match in zip(truth, match_faces(faces, gallery, calibration), strict=True):
            if match.student == person:
                right.append(match.score)
            elif match.student is not None:
                (swapped if match.student in present else false).append(match.score)

    def share(scores: list[float], whole: int) -> NDArray[np.float64]:
        return np.asarray((np.array(scores) >= thresholds[:, None]).sum(axis=1) / max(whole, 1))

    return Rates(share(right, here), share(false, away), share(swapped, here))


def _worst_rates(people: People, calibration: Calibration, rng: Generator) -> NDArray[np.float64]:
    """Of false or swapped marks, in any scenario, at each of `THRESHOLDS`."""
    runs = [[measure(people, calibration, scenario, THRESHOLDS, rng)] for scenario in SCENARIOS]

    def wrong() -> NDArray[np.float64]:
        means = [Rates(*np.mean(own, axis=0)) for own in runs]
        return np.array([np.maximum(mean.false, mean.swapped) for mean in means])

    for _ in range(FURTHER_RUNS):
        hardest = (wrong() > WRONG_MARKS).sum(axis=1).argmax()
        runs[hardest].append(measure(people, calibration, SCENARIOS[hardest], THRESHOLDS, rng))
    return wrong().max(axis=0)


def _fit(people: People, length: float | None, rng: Generator) -> dict[str, float]:
    """Logistic regression, with each class's prior odds as an offset so that it drops out."""
    parts = []
    for scenario in (scenario for scenario in SCENARIOS if scenario.present):
        for faces, truth, gallery in people.classes(scenario, STUDENTS_TO_FIT, rng):
            same = truth[:, None] == np.unique(gallery.owners)
            values = terms(faces, gallery, length)
            # Most pairs are plainly strangers; a few of them stand for the rest.
            hard = same | (values["raw"] > np.quantile(values["raw"], 0.9)) | (same.size < 200)
            kept = hard | (rng.random(same.shape) < EASY_PAIRS_KEPT)
            rows = np.stack([np.broadcast_to(values[name], same.shape)[kept] for name in TERMS], 1)
            prior = np.full(len(rows), np.log(same.sum() / max(int((~same).sum()), 1)))
            parts.append((rows, same[kept], prior, np.where(hard, 1, 1 / EASY_PAIRS_KEPT)[kept]))
    rows, same, prior, weight = (
        np.concatenate(part).astype(float) for part in zip(*parts, strict=True)
    )
    weight *= np.where(same, 1, STRANGER_WEIGHT)
    prior -= np.log(STRANGER_WEIGHT)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = rows @ weights + prior
        value = weight @ (np.logaddexp(0, logits) - same * logits) + 0.005 * weights @ weights
        return value, rows.T @ (weight * (expit(logits) - same)) + 0.01 * weights

    fitted = minimize(loss, np.zeros(len(TERMS)), jac=True, method="BFGS").x
    return dict(zip(TERMS, fitted.round(4).tolist(), strict=True))
