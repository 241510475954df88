"""The commands for cameras."""

import typer

commands = typer.Typer()
