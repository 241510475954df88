"""`adsum train`: folders of faces in, a calibrated model pack out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer

from adsum.cli.packs import taught_by, write_calibrated
from adsum.errors import AdsumError
from adsum.inference.packs import DEFAULT, load_pack
from adsum.inference.sessions import Session
from adsum.inference.settings import InferenceSettings
from adsum.training import dataset
from adsum.training.blends import with_blends
from adsum.training.classes import require_enough_people
from adsum.training.labels import split
from adsum.training.papers.policy import load_policy
from adsum.vision.align import LANDMARKER_SIDE
from adsum.vision.arrays import Floats, Pixels

try:
    import torch

    from adsum.training import export, landmarker, pack, trainer
    from adsum.training.network import Xception5
    from adsum.training.progress import held_out_accuracy
except ModuleNotFoundError as error:
    raise AdsumError("Training needs the `train` extra: pip install 'adsum[train]'") from error

FINE_TUNING_RATE = 0.002


@dataclass(frozen=True)
class Run:
    labelled: list[Path]
    unlabelled: list[Path]
    out: Path
    teacher: str
    start_from: str | None
    samples: int
    rate: float | None
    policy: Path | None
    seed: int


def run_training(run: Run) -> None:
    cuda = _trains_on_cuda()
    policy = load_policy(run.policy) if run.policy else None
    torch.manual_seed(run.seed)
    sources = [load_pack(model) for model in (run.teacher, run.start_from) if model]
    network = pack.read_network(sources[-1].folder) if run.start_from else Xception5()
    # Holds crops of the training faces, so it is kept apart from the pack, which may be shared.
    progress = run.out.resolve().with_name(f"{run.out.resolve().name}.training")
    progress.mkdir(mode=0o700, parents=True, exist_ok=True)
    folders = dataset.sources(run.labelled, run.unlabelled)
    with taught_by(run.teacher) as how:
        faces, held_out = split(dataset.prepare(folders, progress, how))
        require_enough_people(held_out)
        _claim(progress, f"{[each.manifest.model_id for each in sources]} {len(faces)} {run.seed}")
        lessons = with_blends(faces, run.samples, how.teacher, progress)
    typer.echo(f"{len(faces)} faces to train on, {len(held_out)} held out. Curves: {progress}")
    if run.start_from:
        typer.echo(f"Held-out people named, before: {held_out_accuracy(network, held_out):.1f}%")
        lessons = trainer.facing(network, lessons)
    rate = run.rate or (FINE_TUNING_RATE if run.start_from else trainer.Recipe.rate)
    recipe = trainer.Recipe(run.samples, rate=rate, seed=run.seed, policy=policy)
    trainer.train(network, lessons, held_out, recipe, progress, cuda)
    typer.echo(f"Held-out people named: {held_out_accuracy(network, held_out):.1f}%")

    embedder, quantised = pack.write_graphs(network, faces, run.out, _load)
    terms = sorted({f"{each.manifest.name} ({each.manifest.licence})" for each in sources})
    changes = {
        "name": run.out.resolve().name,
        "licence": f"Derived from {' and '.join(terms)}, and its training photos",
        "embedder": embedder,
        "quantised": quantised,
    }
    write_calibrated(load_pack(DEFAULT).manifest.model_copy(update=changes), held_out, run.out)


def run_landmarker_training(labels: Path, out: Path, samples: int) -> None:
    network = landmarker.train_landmarker(labels, samples)
    shape = (8, LANDMARKER_SIDE, LANDMARKER_SIDE, 3)
    crops = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    out.write_bytes(export.export(network, crops, _load))


def _claim(progress: Path, description: str) -> None:
    """Otherwise a finished checkpoint would pass for the result of training on new photos."""
    record, checkpoint = progress / "run.txt", progress / trainer.CHECKPOINT
    if checkpoint.exists() and record.read_text() != description:
        raise AdsumError(
            f"{checkpoint} is the checkpoint of another run: the photos, models or seed differ. "
            "Delete it, or choose another --out."
        )
    record.write_text(description)


def _trains_on_cuda() -> bool:
    device = InferenceSettings.read().device
    if device == "cuda" and not torch.cuda.is_available():
        raise AdsumError("ADSUM_DEVICE is cuda, but PyTorch finds no GPU.")
    return device != "cpu" and torch.cuda.is_available()


def _load(model: bytes) -> Callable[[Pixels], Floats]:
    session = Session(model)
    return lambda crops: session.run(crops)[0]
