"""The commands that train, list and check models."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()
models = typer.Typer(help="List, fetch, calibrate and check face models.", no_args_is_help=True)
commands.add_typer(models, name="models")

Model = Annotated[
    str, typer.Argument(help="A name from `adsum models list`, a pack's folder or an ONNX file.")
]
Labelled = Annotated[
    list[Path],
    typer.Option(exists=True, file_okay=False, help="Holds one folder a person. May be repeated."),
]
Unlabelled = Annotated[
    list[Path] | None,
    typer.Option(exists=True, file_okay=False, help="Holds loose faces. May be repeated."),
]
PackOut = Annotated[Path, typer.Option(file_okay=False, help="The folder for the model pack.")]


@commands.command()
def train(
    labelled: Labelled,
    out: PackOut,
    unlabelled: Unlabelled = None,
    teacher: Annotated[str, typer.Option(help="The model to learn from.")] = "xception5",
    start_from: Annotated[
        str | None, typer.Option(help="Fine-tune this pack, such as xception5.")
    ] = None,
    samples: Annotated[int, typer.Option(min=1, help="How many faces to train on.")] = 3_000_000,
    rate: Annotated[
        float | None, typer.Option(min=0, help="0.012, or 0.002 when fine-tuning.")
    ] = None,
    policy: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A result of `adsum augment-search`."),
    ] = None,
    seed: int = 0,
) -> None:
    """Train the five-block Xception, and write a calibrated model pack.

    Run the same command again to resume. It uses the device that ADSUM_DEVICE names.
    """
    from adsum.cli.train import Run, run_training

    run_training(
        Run(labelled, unlabelled or [], out, teacher, start_from, samples, rate, policy, seed)
    )


@commands.command()
def train_landmarker(
    labels: Annotated[
        Path,
        typer.Argument(exists=True, help="A CSV of an image's path, then x and y of five points."),
    ],
    out: Annotated[Path, typer.Option(dir_okay=False)] = Path("landmarker.onnx"),
    samples: Annotated[int, typer.Option(min=128)] = 500_000,
) -> None:
    """Train the network that corrects the detector's landmarks."""
    from adsum.cli.train import run_landmarker_training

    run_landmarker_training(labels, out, samples)


@models.command("list")
def list_models() -> None:
    """Show the models that ADSUM_MODEL can name."""
    from adsum.cli.packs import list_packs

    list_packs()


@models.command()
def fetch(model: Annotated[str | None, typer.Argument()] = None) -> None:
    """Download the detector and a model, by default ADSUM_MODEL's, for use offline."""
    from adsum.cli.packs import fetch_pack

    fetch_pack(model)


@models.command()
def calibrate(
    model: Model, labelled: Labelled, out: PackOut, unlabelled: Unlabelled = None
) -> None:
    """Fit a model's scores and threshold to people whom it was not trained on."""
    from adsum.cli.packs import calibrate_pack

    calibrate_pack(model, labelled, unlabelled or [], out)


@models.command()
def check(
    device: Annotated[str, typer.Option(help="cuda or cpu.")] = "cuda",
    seconds: Annotated[float, typer.Option(min=0.1, help="How long to time each call.")] = 3,
) -> None:
    """Prove that a device is active, compare its output with the CPU's, and time it over gRPC."""
    from adsum.cli.device_check import check_device

    check_device(device, seconds)
