"""The commands for cameras."""

import os
import signal
from contextlib import suppress
from datetime import timedelta
from typing import Annotated
from uuid import UUID

import typer

from adsum.errors import AdsumError

commands = typer.Typer()


@commands.command()
def camera(
    source: Annotated[
        str,
        typer.Argument(
            envvar="ADSUM_CAMERA", help="An rtsp:// address, a webcam's number or a video file."
        ),
    ],
    course: Annotated[
        list[str] | None, typer.Option(help="The code or id of each course that meets here.")
    ] = None,
    section: Annotated[
        list[str] | None, typer.Option(help="Only these sections, by name or id, meet here.")
    ] = None,
    title: Annotated[
        list[str] | None, typer.Option(help="Only sessions with these titles meet here.")
    ] = None,
    session: Annotated[UUID | None, typer.Option(help="Feed this one, whatever its time.")] = None,
    early: Annotated[
        int, typer.Option(min=0, max=60, help="Start this many minutes before each session.")
    ] = 0,
    url: Annotated[
        str, typer.Option(envvar="ADSUM_URL", help="The gateway's address.")
    ] = "http://127.0.0.1:8000",
) -> None:
    """Watch a room, and feed its timetabled sessions. The key is read from ADSUM_API_KEY."""
    if bool(course) == bool(session):
        raise AdsumError("Give either --course or --session.")
    from adsum.cli.camera.timetable import Room
    from adsum.cli.camera.watch import run_camera

    room = Room(course or (), section or (), title or (), session, timedelta(minutes=early))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        run_camera(source, url, os.environ.get("ADSUM_API_KEY", ""), room)
