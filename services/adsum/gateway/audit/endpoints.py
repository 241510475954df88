import json
from collections.abc import Iterator
from typing import Annotated
from uuid import UUID

from fastapi import Depends, Query
from pydantic import AfterValidator, AwareDatetime
from sqlalchemy import Select, select

from adsum.gateway.audit.schemas import AuditEventReply
from adsum.gateway.audit.tables import AuditEvent, Kind
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.fields import Name, StudentId, in_range
from adsum.gateway.kit.paging import Page, Paging, PagingDep
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.kit.spreadsheets import Cell, CsvResponse
from adsum.gateway.kit.work import Runtime
from adsum.gateway.students.tables import Student

router = api_router("Audit")

Moment = Annotated[AwareDatetime, AfterValidator(in_range)]


def _events(
    work: WorkDep,
    kind: Kind | None = None,
    action: Name | None = None,
    account_id: UUID | None = None,
    student_id: StudentId | None = None,
    since: Moment | None = None,
    until: Annotated[Moment | None, Query(description="Not included.")] = None,
) -> Select[AuditEvent]:
    work.caller.require(Permission.ADMIN)
    given = {"kind": kind, "action": action, "account_id": account_id}
    events = select(AuditEvent).filter_by(**{name: each for name, each in given.items() if each})
    if student_id:
        student = select(Student.id).filter_by(student_id=student_id)
        events = events.where(AuditEvent.student_pk.in_(student))
    if since:
        events = events.where(AuditEvent.at >= since)
    return events.where(AuditEvent.at < until) if until else events


Events = Annotated[Select[AuditEvent], Depends(_events)]


@router.get("/audit")
def list_audit_events(work: WorkDep, events: Events, paging: PagingDep) -> Page[AuditEventReply]:
    """Newest first."""
    reply = AuditEventReply.model_validate
    return paging.page(work.db, events, [AuditEvent.id], reply, descending=True)


@router.get("/audit.csv", response_class=CsvResponse)
def export_audit_events(work: WorkDep, events: Events) -> CsvResponse:
    """Oldest first."""
    return CsvResponse(_rows(work.runtime, events), "audit.csv")


def _rows(runtime: Runtime, events: Select[AuditEvent]) -> Iterator[list[Cell]]:
    """Read a page at a time, so that a slow download holds no connection."""
    yield list(AuditEventReply.model_fields)
    cursor: str | None = ""
    while cursor is not None:
        with runtime.work() as work:
            paging = Paging(cursor, 2000)
            page = paging.page(work.db, events, [AuditEvent.id], AuditEventReply.model_validate)
        for event in page.items:
            details = json.dumps(event.details, ensure_ascii=False)
            yield list((event.model_dump(mode="json") | {"details": details}).values())
        cursor = page.next
