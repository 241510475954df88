"""The search for an augmentation policy: two orthogonal experiments, and a play-off."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure
from pydantic import BaseModel
from tqdm import tqdm

from adsum.training.papers.orthogonal import L9, Effect, best_levels, range_analysis, runs
from adsum.training.papers.policy import FILTERS, GEOMETRY, Levels, Name

GROUPS = {"geometry and brightness": GEOMETRY, "filters": FILTERS}


class Run(BaseModel):
    levels: dict[Name, int]
    accuracy: float


class Group(BaseModel):
    name: str
    runs: list[Run]
    effects: list[Effect]
    # Its best levels together, which need not be among the nine runs.
    best: Run


class Search(BaseModel):
    groups: list[Group]
    unaugmented: float
    winner: Run


def search(accuracy_of: Callable[[Levels], float]) -> Search:
    """The winner is the better group at its best levels; on a tie geometry, as in the paper."""
    with tqdm(desc="Runs", total=len(GROUPS) * (len(L9) + 1) + 1, disable=None) as progress:

        def run(levels: Levels, done: list[Run]) -> Run:
            known = next((each for each in done if each.levels == levels), None)
            outcome = known or Run(levels=dict(levels), accuracy=accuracy_of(levels))
            progress.update()
            return outcome

        unaugmented, groups = run({}, []).accuracy, []
        for name, factors in GROUPS.items():
            nine = [run(levels, []) for levels in runs(factors)]
            effects = range_analysis(factors, [each.accuracy for each in nine])
            best = run(best_levels(effects), nine)
            groups.append(Group(name=name, runs=nine, effects=effects, best=best))
    winner = max((group.best for group in groups), key=lambda best: best.accuracy)
    return Search(groups=groups, unaugmented=unaugmented, winner=winner)


def plot_effects(result: Search, path: Path) -> None:
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    effects = [effect for group in result.groups for effect in group.effects]
    for axes, effect in zip(figure.subplots(2, 4, sharey=True).flat, effects, strict=True):
        axes.axhline(result.unaugmented, color="grey", linestyle=":")
        axes.plot([1, 2, 3], effect.means, marker="o")
        axes.set(title=f"{effect.factor}, R = {effect.range:.2f}", xticks=[1, 2, 3])
    figure.supxlabel("Level (dotted: no augmentation)")
    figure.supylabel("Mean accuracy, %")
    figure.savefig(path)
