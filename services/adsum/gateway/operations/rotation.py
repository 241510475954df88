"""Seals everything again under the current key, so that the earlier ones can be dropped."""

from typing import NamedTuple

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag
from tqdm import tqdm

from adsum.errors import AdsumError
from adsum.gateway.audit.log import record
from adsum.gateway.audit.tables import Kind
from adsum.gateway.kit.cipher import HEADER_BYTES
from adsum.gateway.kit.database import in_batches
from adsum.gateway.kit.work import Runtime
from adsum.gateway.migrations.schema import metadata
from adsum.gateway.operations.existing import existing, existing_database
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.system import facts, keys
from adsum.gateway.system.files import files_in_use
from adsum.gateway.system.replicas import live_replicas
from adsum.gateway.system.tables import Fact


class Rotated(NamedTuple):
    values: int
    files: int
    # These open under no key, and are left as they are.
    damaged_files: int


def rotate(settings: GatewaySettings) -> Rotated:
    """Safe to interrupt and run again: both keys stay on record until the end."""
    with existing_database(settings) as db:
        keys.checked_cipher(db, settings)
        if not settings.encryption_key:
            if live_replicas(db):
                raise AdsumError("Stop the gateway first: it reads its key file only as it starts.")
            keys.add_key_to_file(settings)
        elif not settings.other_encryption_keys:
            raise AdsumError(
                "There is no new key. Move the present one to ADSUM_OTHER_ENCRYPTION_KEYS, put a "
                "new one in ADSUM_ENCRYPTION_KEY, restart the gateways, and run this again."
            )
    with existing(settings) as runtime:
        _require_one_sealing_key(runtime)
        columns = [c for table in metadata().sorted_tables for c in table.columns]
        sealed = [column for column in columns if isinstance(column.type, sa.LargeBinary)]
        values = sum(_reseal_column(runtime, column) for column in sealed)
        rotated = Rotated(values, *_reseal_files(runtime))
        _require_one_sealing_key(runtime)
        with runtime.work() as work:
            earlier = Fact.value.in_(runtime.cipher.key_ids[1:])
            work.db.execute(sa.delete(Fact).where(Fact.name.startswith(facts.KEY_IN_USE), earlier))
            record(work, Kind.ACCESS, "rotate_encryption_key", **rotated._asdict())
    return rotated


def _require_one_sealing_key(runtime: Runtime) -> None:
    with runtime.work() as work:
        if any(each.keys[0] != runtime.cipher.key_ids[0] for each in live_replicas(work.db)):
            raise AdsumError(
                "A running gateway still seals under another key. Restart it with the new "
                "ADSUM_ENCRYPTION_KEY, and run this again."
            )


def _reseal_column(runtime: Runtime, column: sa.Column[bytes]) -> int:
    key = list(column.table.primary_key)
    header = sa.func.substr(column, 1, HEADER_BYTES, type_=sa.LargeBinary)
    stale = header.in_(runtime.cipher.other_headers)
    with runtime.work() as work:
        rows = work.db.execute(sa.select(*key).where(stale)).all()
    for some in in_batches(tqdm(rows, str(column), leave=False, disable=None), 200):
        with runtime.work() as work:
            found = sa.select(column, *key).where(sa.tuple_(*key).in_(some), stale).order_by(*key)
            for old, *identity in work.db.execute(found).all():
                # A gateway may have changed the value meanwhile; then its value stands.
                same = [part == value for part, value in zip(key, identity, strict=True)]
                change = column.table.update().where(*same, column == old)
                work.db.execute(change.values({column: runtime.cipher.reseal(old)}))
    return len(rows)


def _reseal_files(runtime: Runtime) -> tuple[int, int]:
    with runtime.work() as work:
        files = files_in_use(work.db)
    resealed = damaged = 0
    missing = set()
    for file_id in tqdm(files, "Files", leave=False, disable=None):
        sealed = runtime.store.read(file_id)
        if sealed is None:
            missing.add(file_id)
        elif runtime.cipher.needs_resealing(sealed):
            try:
                runtime.store.write(file_id, runtime.cipher.reseal(sealed))
                resealed += 1
            except InvalidTag:
                damaged += 1
    with runtime.work() as work:
        # Some may have been deleted, with their rows, since the rows were read.
        missing &= files_in_use(work.db)
    if missing:
        raise AdsumError(
            f"{len(missing)} of {len(files)} files are missing from {runtime.store}, so keep the "
            "earlier key. Run this again with the gateways' --data-dir and ADSUM_S3_* settings. "
            "If the files are lost, first delete their photos, or wait until their retention ends."
        )
    return resealed, damaged
