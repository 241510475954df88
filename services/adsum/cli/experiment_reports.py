"""What the papers' commands print."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from adsum.training.papers.detectors import Tally
from adsum.training.papers.evaluation import Score
from adsum.training.papers.search import Group, Search


class Evaluation(Score):
    method: str
    seed: int
    folds: int
    people: int
    pictures: int
    undetected: int
    skipped: dict[str, int]

    def text(self) -> str:
        lines = [
            f"{self.method}: {self.accuracy:.2f}% ({self.wrong} wrong of {self.tested}), "
            f"on {self.pictures} pictures of {self.people} people.",
            "By fold: " + ", ".join(f"{each:.2f}" for each in self.fold_accuracies),
            f"{self.parameters:,} parameters; {self.cpu_seconds} processor seconds.",
        ]
        if self.named_rightly is not None:
            lines.append(
                f"With the unknown-face threshold, {self.named_rightly:.2f}% are named rightly and "
                f"{self.named_wrongly:.2f}% wrongly."
            )
        if self.strangers_named is not None:
            lines.append(f"{self.strangers_named:.2f}% of the strangers' faces are given a name.")
        if self.undetected:
            lines.append(f"No face was found in {self.undetected} crops, which count all the same.")
        lines += [f"Skipped, {cause}: {count}" for cause, count in self.skipped.items()]
        if self.method == "xception5":
            lines.append("It starts from Adsum's face weights; the paper starts from ImageNet's.")
        return "\n".join(lines)


class Detectors(BaseModel):
    photos: int
    detectors: dict[str, Tally]

    def text(self) -> str:
        rows: list[list[object]] = [["", "boxes", "found", "false", "processor s a photo"]]
        for name, tally in self.detectors.items():
            judged = [f"{tally.found} of {tally.faces}", tally.false_boxes]
            seconds = f"{tally.cpu_seconds / self.photos:.2f}"
            rows.append([name, tally.boxes, *(judged if tally.faces else "--"), seconds])
        return _table(rows)


def search_text(result: Search, out: Path) -> str:
    winner = result.winner
    levels = ", ".join(f"{name} {level}" for name, level in winner.levels.items())
    verdict = f"Best: {levels}: {winner.accuracy:.2f}%. Unaugmented: {result.unaugmented:.2f}%."
    if winner.accuracy <= result.unaugmented:
        verdict += "\nOn these faces, augmentation did not help this method."
    files = f"policy.json, results.json and effects.png are in {out}"
    return "\n\n".join([*map(_group_text, result.groups), verdict, files])


def _group_text(group: Group) -> str:
    effects = group.effects
    rows: list[list[object]] = [[group.name, *(each.factor for each in effects), "accuracy"]]
    for number, run in enumerate(group.runs, 1):
        rows.append([number, *run.levels.values(), run.accuracy])
    rows += [[f"K{level + 1}", *(each.sums[level] for each in effects), ""] for level in range(3)]
    rows += [[f"k{level + 1}", *(each.means[level] for each in effects), ""] for level in range(3)]
    rows.append(["R", *(each.range for each in effects), ""])
    rows.append(["best", *group.best.levels.values(), group.best.accuracy])
    return _table(rows)


def _table(rows: Sequence[Sequence[object]]) -> str:
    cells = [[f"{v:.2f}" if isinstance(v, float) else str(v) for v in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths, strict=True)).rstrip() for row in cells)
