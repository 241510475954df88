"""Measures the papers' methods: the figures of docs/papers.md.

python -m benchmarks.papers --orl ORL --yale CroppedYaleB --rof ROF --photos room/day1.jpg ...

Each set that is given is measured. After a change of weights, add `--methods xception5 embedding`.
"""

import argparse
import re
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from adsum.cli.experiment_reports import Detectors, Evaluation, search_text
from adsum.cli.experiments import Bench, opened_bench
from adsum.cli.papers import MethodName
from adsum.training.papers.detectors import compare

# The five-block paper's part of AR: 100 people, with 14 clear pictures and 12 hidden ones each.
PEOPLE, CLEAR, HIDDEN = 100, 14, 12


def show(title: str, report: Evaluation) -> None:
    print(f"[{title}] {report.text()}\n", flush=True)


def orl(bench: Bench, folder: Path, method: MethodName) -> None:
    # VGG-16 takes minutes for each fold.
    for folds in (2,) if method == MethodName.VGG16 else (2, 5):
        show(f"ORL, {folds} folds", bench.evaluate(folder, method, folds))
    if method not in (MethodName.VGG16, MethodName.XCEPTION5):
        show("ORL, 5 folds, 10 strangers", bench.evaluate(folder, method, 5, strangers=10))


def lay_out_yale(source: Path, folder: Path) -> Path:
    """Without each person's picture of the unlit room."""
    return shutil.copytree(source, folder / "yale", ignore=shutil.ignore_patterns("*Ambient*"))


def lay_out_rof(source: Path, folder: Path) -> tuple[Path, Path]:
    """The first people by name, and each one's first pictures: half masked, half in sunglasses."""
    hidden = defaultdict(list)
    for own in sorted([*source.glob("masked/*"), *source.glob("sunglasses/*")]):
        hidden[re.sub("_wearing_.*", "", own.name)] += sorted(own.iterdir())[: HIDDEN // 2]
    clear = {own.name: sorted(own.iterdir())[:CLEAR] for own in source.glob("neutral/*")}
    for name in sorted(clear.keys() & hidden.keys())[:PEOPLE]:
        for part, files in (("clear", clear[name]), ("hidden", hidden[name])):
            (folder / part / name).mkdir(parents=True)
            for number, file in enumerate(files):
                shutil.copy(file, folder / part / name / f"{number}{file.suffix}")
    return folder / "clear", folder / "hidden"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orl", type=Path)
    parser.add_argument("--yale", type=Path, help="Extended Yale B, cropped.")
    parser.add_argument("--rof", type=Path, help="Real World Occluded Faces.")
    parser.add_argument("--photos", type=Path, nargs="+", help="Each beside its truth.json.")
    parser.add_argument("--search", type=Path, help="A folder for the augmentation search.")
    parser.add_argument("--methods", type=MethodName, nargs="+", default=list(MethodName))
    options = parser.parse_args()
    quick = [method for method in options.methods if method != MethodName.VGG16]
    with opened_bench() as bench, tempfile.TemporaryDirectory() as scratch:
        for method in options.methods if options.orl else ():
            orl(bench, options.orl, method)
        if options.yale:
            yale = lay_out_yale(options.yale, Path(scratch))
            for method in quick:
                show("Extended Yale B, 2 folds", bench.evaluate(yale, method, 2))
        if options.rof:
            clear, hidden = lay_out_rof(options.rof, Path(scratch))
            for method in quick:
                show("Real World Occluded Faces", bench.evaluate(clear, method, hidden))
        if options.photos:
            tallies = compare(options.photos, bench.engine.detect)
            print(Detectors(photos=len(options.photos), detectors=tallies).text(), flush=True)
        if options.search:
            started, out = time.process_time(), Path(tempfile.mkdtemp())
            print(
                search_text(bench.search(options.search, MethodName.XCEPTION5, 2, None, out), out)
            )
            print(f"The search took {time.process_time() - started:.0f} processor seconds.")


if __name__ == "__main__":
    main()
