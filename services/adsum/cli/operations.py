"""The commands that look after an installation."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from adsum.cli.child import exit_on_sigterm
from adsum.errors import AdsumError

# As a shell reports it, so that no scheduler takes a stopped backup for a finished one.
_CUT_SHORT = 128 + signal.SIGTERM

commands = typer.Typer()

DataDir = Annotated[
    Path | None,
    typer.Option(help="Holds the photos, and the SQLite database and key unless those are set."),
]


@commands.command()
def doctor(data_dir: DataDir = None) -> None:
    """Check the database, keys, store, models, GPU and mail, and say how to mend each."""
    from adsum.cli.doctor import run_doctor

    if not run_doctor(data_dir):
        raise typer.Exit(1)


@commands.command()
def backup(file: Annotated[Path, typer.Argument(dir_okay=False)], data_dir: DataDir = None) -> None:
    """Write the database and the photos to one encrypted file. The gateways may keep serving."""
    from adsum.gateway.operations.backup import back_up
    from adsum.gateway.operations.existing import existing
    from adsum.gateway.settings import GatewaySettings
    from adsum.gateway.system.keys import key_source

    exit_on_sigterm(_CUT_SHORT)
    settings = GatewaySettings.read(data_dir=data_dir)
    with existing(settings) as runtime:
        saved = back_up(runtime, file)
    typer.echo(f"Wrote {file}: the database and {saved.files} stored files.")
    typer.echo(f"It opens only with the key in {key_source(settings)}. Keep a copy of that too.")
    if settings.other_encryption_keys:
        typer.echo("Until a change of key is finished, it needs ADSUM_OTHER_ENCRYPTION_KEYS too.")
    if saved.missing:
        raise AdsumError(
            f"The backup lacks {saved.missing} files that are missing from {runtime.store}, or "
            "damaged. It holds everything else."
        )


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    data_dir: DataDir = None,
    key_file: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="The key that the backup was made under."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace the records that are there.")
    ] = False,
) -> None:
    """Put a backup into SQLite or Postgres, and a folder or S3, wherever it came from."""
    from sqlalchemy.exc import OperationalError

    from adsum.gateway.operations import restore as restoring
    from adsum.gateway.settings import GatewaySettings
    from adsum.gateway.system.keys import read_key_file

    exit_on_sigterm(_CUT_SHORT)
    keys = read_key_file(key_file) if key_file else []
    try:
        done = restoring.restore(GatewaySettings.read(data_dir=data_dir), file, keys, replace)
    except (OSError, OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.orig
        raise AdsumError(f"The restore stopped: {cause}. It is safe to run again.") from error
    typer.echo(f"Restored the backup of {done.made_at:%Y-%m-%d %H:%M} UTC: {done.files} files.")
    if done.missing:
        typer.echo(f"Files that the backup lacks, and whose photos do not open: {done.missing}.")
    if done.withdrawn:
        typer.echo(f"Students who have withdrawn since, and have no face data: {done.withdrawn}.")
    if done.deleted:
        typer.echo(
            f"Students who were deleted since, and are back without face data: {done.deleted}. "
            "Delete again any who asked to be erased."
        )


@commands.command()
def rotate_key(data_dir: DataDir = None) -> None:
    """Seal everything again under a new encryption key. See docs/operations.md."""
    from adsum.gateway.operations.rotation import rotate
    from adsum.gateway.settings import GatewaySettings
    from adsum.gateway.system.keys import key_source

    settings = GatewaySettings.read(data_dir=data_dir)
    done = rotate(settings)
    typer.echo(
        f"Sealed {done.values} values and {done.files} files under the key in "
        f"{key_source(settings)}. Earlier keys are now needed only to open earlier backups."
    )
    if done.damaged_files:
        raise AdsumError(f"{done.damaged_files} stored files are damaged. Restore a backup.")
