"""The commands that train, list and check models."""

import typer

commands = typer.Typer()
