"""The commands that run the papers' methods."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adsum.errors import AdsumError

if TYPE_CHECKING:
    from adsum.cli.experiments import Bench

commands = typer.Typer()


class MethodName(StrEnum):
    XCEPTION5 = "xception5"
    EMBEDDING = "embedding"
    VGG16 = "vgg16"
    EIGENFACES = "eigenfaces"
    CLASS_EIGENFACES = "class-eigenfaces"
    ONLINE_PCA = "online-pca"
    LBPH = "lbph"


People = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="One folder of pictures a person.")
]
Method = Annotated[MethodName, typer.Option()]
Folds = Annotated[int, typer.Option(min=2, max=100)]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1)]
Each = Annotated[
    int | None, typer.Option(min=1, help="Learn from at most this many pictures a person.")
]
Policy = Annotated[
    str | None,
    typer.Option(
        help="Augment with a file from augment-search, or with `paper`, the paper's best."
    ),
]
Weights = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="For vgg16: timm's file, if not from the hub."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@commands.command()
def evaluate(
    folder: People,
    method: Method = MethodName.XCEPTION5,
    folds: Folds = 5,
    test: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Learn all of FOLDER, and test on this."),
    ] = None,
    strangers: Annotated[
        int, typer.Option(min=0, help="Never learn this many people, to see if they are named.")
    ] = 0,
    each: Each = None,
    policy: Policy = None,
    weights: Weights = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure a method's accuracy by stratified cross-validation."""
    if test and strangers:
        raise AdsumError("With --test, the strangers are the people who are only in that folder.")
    with _bench(seed, weights) as bench:
        report = bench.evaluate(folder, method, test or folds, strangers, each, policy)
    typer.echo(report.model_dump_json() if as_json else report.text())


@commands.command()
def augment_search(
    folder: People,
    method: Method = MethodName.XCEPTION5,
    folds: Folds = 2,
    each: Each = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for the results.")] = Path(
        "augment-search"
    ),
    weights: Weights = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Find the best levels of eight augmentations by two orthogonal experiments."""
    with _bench(seed, weights) as bench:
        from adsum.cli.experiment_reports import search_text

        result = bench.search(folder, method, folds, each, out)
    typer.echo(result.model_dump_json() if as_json else search_text(result, out))


@commands.command()
def identify(
    folder: People,
    pictures: Annotated[
        list[Path] | None, typer.Argument(help="Without any, paths are read from standard input.")
    ] = None,
    method: Method = MethodName.ONLINE_PCA,
    policy: Policy = None,
    weights: Weights = None,
) -> None:
    """Name each picture, or call it unknown. People added to FOLDER meanwhile are learnt."""
    paths = pictures or (Path(line.strip()) for line in sys.stdin if line.strip())
    with _bench(0, weights) as bench:
        for path, answer in bench.identify(folder, method, policy, paths):
            typer.echo(f"{path}\t{answer}")


@commands.command()
def compare_detectors(
    photos: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, help="A truth.json beside them is used."),
    ],
    as_json: Json = False,
) -> None:
    """Compare Viola-Jones, with and without a skin-colour check, with YuNet."""
    with _bench() as bench:
        from adsum.cli.experiment_reports import Detectors
        from adsum.training.papers.detectors import compare

        report = Detectors(photos=len(photos), detectors=compare(photos, bench.engine.detect))
    typer.echo(report.model_dump_json() if as_json else report.text())


@contextmanager
def _bench(seed: int = 0, weights: Path | None = None) -> Iterator[Bench]:
    try:
        from adsum.cli.experiments import opened_bench

        with opened_bench(seed, weights) as bench:
            yield bench
    except ModuleNotFoundError as error:
        raise AdsumError(
            f"This needs {error.name}. Install the train extra: pip install 'adsum[train]'"
        ) from error
