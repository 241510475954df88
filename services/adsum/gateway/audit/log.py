"""Appends to the audit log. Give it ids and counts: nothing written here can be erased."""

from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import insert

from adsum.gateway.audit.tables import AuditEvent, Kind
from adsum.gateway.kit.work import Work


def record(
    work: Work, kind: Kind, action: str, /, student_pk: int | None = None, **details: Any
) -> None:
    """For what no guarded route does: jobs, and routes that anyone may call."""
    event = {
        "kind": kind,
        "action": action,
        "actor": work.caller.name,
        "account_id": work.caller.account_id,
        "student_pk": student_pk,
        "details": to_jsonable_python(details),
    }
    work.db.execute(insert(AuditEvent), event)


def note(work: Work, **details: Any) -> None:
    """Add to the entry that routing writes for this request; `student_pk` says whom it is about."""
    noted(work).update(details)


def noted(work: Work) -> dict[str, Any]:
    notes: dict[str, Any] = work.db.info.setdefault("audit", {})
    return notes
