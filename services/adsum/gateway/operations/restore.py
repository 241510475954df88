"""Puts a backup into an installation of either kind, new or in use: all of it, or nothing."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import UUID

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag
from sqlalchemy import orm
from tqdm import tqdm

from adsum.errors import AdsumError
from adsum.gateway.audit.log import record
from adsum.gateway.audit.tables import Kind
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.cipher import Cipher
from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.kit.store import place_of
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.migrations.schema import metadata
from adsum.gateway.operations import archive, copying
from adsum.gateway.operations.revocations import Revocations
from adsum.gateway.operations.withdrawals import Withdrawals
from adsum.gateway.privacy.tasks import purge_expired
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.startup import opened
from adsum.gateway.students.tables import Student
from adsum.gateway.system import facts
from adsum.gateway.system.files import SCRATCH, files_in_use
from adsum.gateway.system.keys import held_keys
from adsum.gateway.system.tables import Fact, Replica


class Restored(NamedTuple):
    made_at: datetime
    files: int
    # Files that the records name, and that neither the backup nor the store has.
    missing: int
    # Students whose face data was left out.
    withdrawn: int
    deleted: int


def restore(settings: GatewaySettings, path: Path, keys: Sequence[str], replace: bool) -> Restored:
    """`keys` may open the backup. What is restored is sealed under the installation's own."""
    with archive.reading(path) as backup:
        manifest, keys = backup.manifest(), [*held_keys(settings), *keys]
        if not keys or not set(manifest.key_ids) <= set(Cipher(*keys).key_ids):
            raise AdsumError(
                "This backup was made under another encryption key. Give that installation's "
                "encryption.key with --key-file, or set ADSUM_ENCRYPTION_KEY, or, if this one has "
                "a key of its own, ADSUM_OTHER_ENCRYPTION_KEYS."
            )
        with (
            opened(settings) as runtime,
            TemporaryDirectory(dir=settings.data_dir, prefix=SCRATCH) as private,
        ):
            with runtime.work() as work:
                _require_consent_to_replace(work, replace)
            runtime.jobs.create_tables()
            cipher, copy = Cipher(held_keys(settings)[0], *keys), Path(private, "database")
            backup.extract_database(copy, cipher)
            with copying.sqlite_file(copy) as source, orm.Session(source) as saved:
                files = files_in_use(saved) & backup.file_ids()
                _copy_files(runtime, backup, cipher, files)
                with runtime.work() as work:
                    copying.hold_everything(work.db.connection())
                    _require_consent_to_replace(work, replace)
                    withdrawn, deleted = _replace_rows(work, saved, cipher)
                    record(work, Kind.CHANGE, "restore_backup", made_at=manifest.made_at)
                    runtime.jobs.enqueue(work, purge_expired)
                    wanted = files_in_use(work.db)
            files &= wanted
            absent = wanted - runtime.store.listing().keys()
            # A running gateway's sweep may have taken some before their rows were there.
            _copy_files(runtime, backup, cipher, files & absent)
    return Restored(manifest.made_at, len(files), len(absent - files), withdrawn, deleted)


def _require_consent_to_replace(work: Work, replace: bool) -> None:
    if not replace and any(work.db.scalar(sa.select(t.id).limit(1)) for t in (Course, Student)):
        raise AdsumError(
            "This installation has records, and a restore replaces them all. Back it up, and "
            "then add --replace."
        )


def _copy_files(
    runtime: Runtime, backup: archive.Archive, cipher: Cipher, files: Iterable[UUID]
) -> None:
    for file_id in tqdm(files, "Files", leave=False, disable=None):
        with suppress(NotFoundError, InvalidTag):
            runtime.store.get(file_id)
            continue
        with backup.undamaged():
            data = cipher.open(backup.file(file_id), place_of(file_id))
        runtime.store.put(file_id, data)


def _replace_rows(work: Work, saved: orm.Session, cipher: Cipher) -> tuple[int, int]:
    origins = {db.get_one(Fact, facts.ORIGIN).value for db in (work.db, saved)}
    same_records = len(origins) == 1
    withdrawals = Withdrawals(work, same_records)
    revocations = Revocations(work, same_records)
    own = (Fact.__tablename__, Replica.__tablename__)
    tables = [table for table in metadata().sorted_tables if table.name not in own]
    target = work.db.connection()
    copying.empty_tables(target, tables)
    copying.copy_tables(saved.connection(), target, tables, partial(_resealed, cipher))
    work.db.expunge_all()
    _copy_facts(work.db, saved)
    revocations.apply()
    return withdrawals.apply()


def _copy_facts(db: orm.Session, saved: orm.Session) -> None:
    for fact in saved.scalars(sa.select(Fact)):
        if fact.name == facts.ADMIN_KEY:
            facts.first_written(db, fact.name, fact.value)
        elif fact.name != facts.STORE_ID and not fact.name.startswith(facts.KEY_IN_USE):
            db.merge(Fact(name=fact.name, value=fact.value))


def _resealed(cipher: Cipher, value: bytes) -> bytes:
    return cipher.reseal(value) if cipher.needs_resealing(value) else value
