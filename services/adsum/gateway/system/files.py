"""Which stored files the database refers to, and the removal of the rest."""

import shutil
from datetime import timedelta
from uuid import UUID

from sqlalchemy import orm, select

from adsum.gateway.kit.database import Table, now
from adsum.gateway.kit.work import Runtime
from adsum.gateway.photos.tables import Photo

# A file is written before the row that names it is committed.
GRACE = timedelta(hours=2)
# Begins the name of a folder in which a backup or a restore keeps its copy of the database.
SCRATCH = "scratch-"


def files_in_use(db: orm.Session) -> set[UUID]:
    """Another feature's column joins these by declaring `info={"stored_file": True}`."""
    columns = (column for table in Table.metadata.sorted_tables for column in table.columns)
    queries = [select(column) for column in columns if column.info.get("stored_file")]
    queries.append(select(Photo.id).filter_by(purged_at=None))
    return {file_id for query in queries for file_id in db.scalars(query) if file_id}


def sweep(runtime: Runtime, grace: timedelta = GRACE) -> int:
    """Removes the files that a crash or a failed delete left behind, and counts them."""
    before = now() - grace
    old = {file_id for file_id, written in runtime.store.listing().items() if written < before}
    with runtime.work() as work:
        orphans = old - files_in_use(work.db)
    for file_id in orphans:
        runtime.store.remove(file_id)
    return len(orphans)


def sweep_scratch(runtime: Runtime) -> None:
    """A copy that a killed command left would keep face data past its erasure."""
    for folder in runtime.settings.data_dir.glob(f"{SCRATCH}*"):
        if folder.stat().st_mtime < (now() - timedelta(days=1)).timestamp():
            shutil.rmtree(folder)
