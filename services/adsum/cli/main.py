"""The commands and their options."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from adsum import logs
from adsum.cli import cameras, models, operations, papers
from adsum.cli.operations import DataDir
from adsum.cli.tuning import tune_for_serving
from adsum.errors import AdsumError

app = typer.Typer(
    help="Class attendance from one photo. Settings come from ADSUM_* environment variables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]
Out = Annotated[Path, typer.Option(file_okay=False, help="The folder for the results.")]


@app.callback()
def _prepare(context: typer.Context) -> None:
    if context.invoked_subcommand in ("serve", "gateway", "inference", "take"):
        tune_for_serving()


@app.command()
def serve(data_dir: DataDir = None, port: Port = 8000, host: Host = "127.0.0.1") -> None:
    """Run the gateway and inference together, with no set-up."""
    from adsum.cli.child import inference_child

    # Started before the gateway's imports, so that the two load side by side.
    with inference_child() as (address, token):
        from adsum.cli.gateway import run_gateway

        run_gateway(host, port, data_dir=data_dir, inference_address=address, inference_token=token)


@app.command()
def gateway(data_dir: DataDir = None, port: Port = 8000, host: Host = "127.0.0.1") -> None:
    """Run the REST gateway alone. It finds inference at ADSUM_INFERENCE_ADDRESS."""
    from adsum.cli.gateway import run_gateway

    run_gateway(host, port, data_dir=data_dir)


@app.command()
def inference(
    port: Port = 50051,
    host: Host = "127.0.0.1",
    until_input_ends: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Run the gRPC inference service alone, on the device that ADSUM_DEVICE names."""
    from adsum.cli.inference import run_inference

    run_inference(host, port, until_input_ends)


@app.command()
def take(
    roster: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    portraits: Annotated[
        Path, typer.Argument(exists=True, help="A folder or zip of portraits named by student id.")
    ],
    photos: Annotated[
        list[Path], typer.Argument(exists=True, dir_okay=False, help="Photos of one class meeting.")
    ],
    out: Out = Path("attendance"),
) -> None:
    """Write a register and annotated photos, with no server. Nothing else is kept.

    Give portraits only of students who have consented.
    """
    from adsum.cli.take import take_attendance

    take_attendance(roster, portraits, photos, out)


@app.command()
def demo(out: Out = Path("adsum-demo")) -> None:
    """Enrol faces from the ORL database, and take attendance from a class photo made of them."""
    from adsum.cli.demo import run_demo

    run_demo(out)


for group in (cameras, operations, models, papers):
    app.add_typer(group.commands)


def main() -> None:
    try:
        logs.configure()
        app(prog_name="adsum")
    except AdsumError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
