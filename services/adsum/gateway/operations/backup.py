"""Writes the database and the store to one file, while the gateways go on serving."""

import sqlite3
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import UUID

from cryptography.exceptions import InvalidTag
from sqlalchemy import orm
from sqlalchemy.exc import OperationalError
from tqdm import tqdm

from adsum.errors import AdsumError
from adsum.gateway.kit.database import now
from adsum.gateway.kit.store import move_durably, place_of
from adsum.gateway.kit.work import Runtime
from adsum.gateway.migrations.schema import metadata
from adsum.gateway.operations.archive import Archive
from adsum.gateway.operations.copying import copy_tables, frozen_view, sqlite_file
from adsum.gateway.system.files import SCRATCH, files_in_use
from adsum.gateway.system.keys import keys_in_use

_TRIES = 5


class Saved(NamedTuple):
    files: int
    # Files that the database names and the store lacks, or holds damaged.
    missing: int


def back_up(runtime: Runtime, path: Path) -> Saved:
    if path.exists():
        raise AdsumError(f"{path} already exists. Give a new name.")
    try:
        # The copy of the database is not sealed until it is whole, so it stays with the data.
        with (
            TemporaryDirectory(dir=runtime.settings.data_dir, prefix=SCRATCH) as private,
            TemporaryDirectory(dir=path.parent, prefix=".backup-") as beside,
        ):
            draft = Path(beside, "draft")
            draft.touch(mode=0o600)
            with zipfile.ZipFile(draft, "w") as file:
                saved = _fill(runtime, Archive(file), Path(private, "database"))
            move_durably(draft, path)
    except OSError as error:
        raise AdsumError(f"Cannot write {path}: {error.strerror}.") from error
    except OperationalError as error:
        if not isinstance(error.orig, sqlite3.Error):
            raise
        raise AdsumError(
            f"Cannot copy the database into {runtime.settings.data_dir}: {error.orig}. "
            "Check that there is room."
        ) from error
    return saved


def _fill(runtime: Runtime, archive: Archive, copy: Path) -> Saved:
    """A file deleted after the rows were read would leave a hole, so they are then read again."""
    kept: set[UUID] = set()
    missing: set[UUID] = set()
    for _ in range(_TRIES):
        copy.unlink(missing_ok=True)
        read_at = now()
        with sqlite_file(copy) as target, frozen_view(runtime.engine) as source:
            copy_tables(source, target, metadata().sorted_tables)
            with orm.Session(source) as db:
                wanted, key_ids = files_in_use(db), keys_in_use(db)
        for file_id in tqdm(wanted - kept, "Files", leave=False, disable=None):
            if (sealed := runtime.store.read(file_id)) is not None:
                # One that does not open would make a restore refuse the whole backup.
                with suppress(InvalidTag):
                    runtime.cipher.open(sealed, place_of(file_id))
                    archive.add_file(file_id, sealed)
                    kept.add(file_id)
        missing_before, missing = missing, wanted - kept
        if missing <= missing_before:
            break
    archive.add_database(copy, runtime.cipher, key_ids, read_at)
    return Saved(len(wanted & kept), len(missing))
