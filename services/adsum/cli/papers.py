"""The commands that run the papers' methods."""

import typer

commands = typer.Typer()
