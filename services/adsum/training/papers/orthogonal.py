"""The L9(3^4) orthogonal design, and the range analysis of its results."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from adsum.training.papers.policy import Levels, Name

# A row a run, a column a factor. Any two columns hold each pair of levels once.
L9 = np.array([[1, 1, 1, 1], [1, 2, 2, 2], [1, 3, 3, 3], [2, 1, 2, 3], [2, 2, 3, 1], [2, 3, 1, 2],
               [3, 1, 3, 2], [3, 2, 1, 3], [3, 3, 2, 1]])  # fmt: skip


class Effect(BaseModel):
    factor: Name
    # The paper's K, k and R.
    sums: list[float]
    means: list[float]
    range: float
    # The mildest of the levels that tie.
    best_level: int


def runs(factors: Sequence[Name]) -> list[Levels]:
    return [dict(zip(factors, row, strict=True)) for row in L9.tolist()]


def range_analysis(factors: Sequence[Name], accuracies: Sequence[float]) -> list[Effect]:
    effects = []
    for factor, column in zip(factors, L9.T, strict=True):
        sums = np.bincount(column - 1, accuracies).round(6)
        means = sums / 3
        effects.append(
            Effect(
                factor=factor,
                sums=sums.tolist(),
                means=means.round(2).tolist(),
                range=round(float(np.ptp(means)), 2),
                best_level=int(sums.argmax()) + 1,
            )
        )
    return effects


def best_levels(effects: Sequence[Effect]) -> Levels:
    return {effect.factor: effect.best_level for effect in effects}
