"""The commands that look after an installation."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()

DataDir = Annotated[
    Path | None,
    typer.Option(help="Holds the photos, and the SQLite database and key unless those are set."),
]
