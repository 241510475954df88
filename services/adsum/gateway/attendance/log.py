"""Appends to the log of changes. Every change of a record passes through here."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, insert, select

from adsum.gateway.attendance.events import Change, record_listeners
from adsum.gateway.attendance.tables import Record, RecordChange
from adsum.gateway.kit.database import now
from adsum.gateway.kit.work import Work


def log_changes(work: Work, changes: Sequence[Change]) -> None:
    if changes:
        who = {"changed_by": work.caller.name, "changed_at": now()}
        entries = [change._asdict() | who for change in changes]
        work.db.execute(insert(RecordChange).execution_options(render_nulls=True), entries)
        for listener in record_listeners:
            listener(work, changes)


def log_deletions(work: Work, records: ColumnElement[bool]) -> None:
    rows = work.db.execute(
        select(Record.session_id, Record.student_pk, Record.status).where(records)
    )
    log_changes(work, [Change(*row) for row in rows])
