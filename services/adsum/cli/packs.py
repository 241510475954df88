"""`adsum models`: lists, fetches and calibrates model packs."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import typer
from rich.console import Console
from rich.table import Table

from adsum.inference.engine import Engine
from adsum.inference.packs import DEFAULT, HUB_MODELS, Pack, hub_folder, load_pack
from adsum.inference.settings import InferenceSettings
from adsum.inference.yunet_cache import load_yunet
from adsum.training import calibrate, dataset
from adsum.training.classes import SCENARIOS, People, embed_people, require_enough_people
from adsum.vision.align import resize
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.calibration import Calibration
from adsum.vision.manifest import MANIFEST, Manifest


def list_packs() -> None:
    chosen = InferenceSettings.read().model
    rows = {DEFAULT: ("shipped", load_pack(DEFAULT).manifest.licence)}
    for name, model in HUB_MODELS.items():
        state = "fetched" if (hub_folder(name) / MANIFEST).is_file() else "not fetched"
        rows[name] = f"{model.repository}, {state}", model.licence
    if chosen not in rows:
        rows[chosen] = "local", load_pack(chosen).manifest.licence
    cells = [["*" * (name == chosen), name, *row] for name, row in rows.items()]
    _show(["In use", "Model", "Source", "Licence"], cells)


def fetch_pack(model: str | None) -> None:
    settings = InferenceSettings.read(model=model)
    load_yunet(settings.detector_dir)
    pack = load_pack(settings.model)
    typer.echo(f"The detector is ready, and {pack.manifest.name} is in {pack.folder}")


def calibrate_pack(
    model: str, labelled: Sequence[Path], unlabelled: Sequence[Path], out: Path
) -> None:
    pack = load_pack(model)
    with tempfile.TemporaryDirectory() as cache, taught_by(model) as how:
        faces = dataset.prepare(dataset.sources(labelled, unlabelled), Path(cache), how)
    require_enough_people(faces)
    out.mkdir(parents=True, exist_ok=True)
    for file in filter(None, (pack.manifest.embedder, pack.manifest.quantised)):
        if out.resolve() != pack.folder.resolve():
            shutil.copyfile(pack.folder / file.name, out / file.name)
    write_calibrated(pack.manifest, faces, out)


@contextmanager
def taught_by(teacher: str) -> Iterator[dataset.Preparation]:
    settings = InferenceSettings.read(model=teacher)
    with closing(Engine(settings)) as engine:
        side = engine.manifest.preprocessing.side

        def embed(crops: Pixels) -> Floats:
            return engine.embed(np.stack([resize(crop, side, side) for crop in crops]))

        yield dataset.Preparation(
            engine.detect,
            engine.find_landmarks,
            embed,
            engine.manifest.model_id,
            2 * settings.threads,
        )


def write_calibrated(manifest: Manifest, faces: dataset.Faces, folder: Path) -> None:
    """`folder` holds the manifest's graphs, which are calibrated just as they will be served."""
    with closing(Engine(InferenceSettings.read(), Pack(folder, manifest))) as engine:
        people = embed_people(faces, engine.embed, manifest.preprocessing.side)
    use_quality = manifest.calibration.portrait_length is not None
    fitted = calibrate.calibrate(people, use_quality)
    manifest = manifest.model_copy(update={"calibration": fitted})
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n")
    _report(people, fitted)
    typer.echo(f"To use this pack, set ADSUM_MODEL={folder.resolve()}")


def _report(people: People, calibration: Calibration) -> None:
    typer.echo(f"Calibrated on {len(people.views)} people; `matched` from {calibration.matched}.")
    rng, threshold = np.random.default_rng(2), np.array([calibration.matched])
    rows = []
    for scenario in SCENARIOS:
        rates = calibrate.measure(people, calibration, scenario, threshold, rng)
        rows.append([scenario.name, *(f"{100 * rate[0]:.2f}" for rate in rates)])
    _show(["Simulated class", "Found %", "False %", "Swapped %"], rows)


def _show(header: list[str], rows: list[list[str]]) -> None:
    table = Table(*header, box=None)
    for row in rows:
        table.add_row(*row)
    Console(markup=False).print(table)
