"""Logs every request that changes something, or takes away a picture or a file."""

from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from sqlalchemy import select

from adsum.gateway.audit.log import note, noted, record
from adsum.gateway.audit.tables import Kind
from adsum.gateway.kit.work import Work
from adsum.gateway.students.tables import Student

_kinds: dict[Callable[..., Any], Kind] = {}


def audited[Endpoint: Callable[..., Any]](kind: Kind) -> Callable[[Endpoint], Endpoint]:
    """For an endpoint whose kind does not show in its method or its reply's type."""

    def mark(endpoint: Endpoint) -> Endpoint:
        _kinds[endpoint] = kind
        return endpoint

    return mark


class RequestAudit:
    def __init__(self, route: APIRoute, request: Request) -> None:
        self._route, self._request = route, request
        self._work: Work | None = None

    def join(self, work: Work) -> None:
        """The entry then commits with the request's own work, or neither does."""
        self._work = work
        # Looked up first, for the request may rename or erase the student.
        student_id = unquote(self._request.path_params.get("student_id", ""))
        if student_id and "\0" not in student_id:
            student = select(Student.id).filter_by(student_id=student_id)
            note(work, student_pk=work.db.scalar(student))

    async def finish(self, response: Response) -> None:
        if response.status_code >= 400 or not (kind := self._kind(response)):
            return
        path = self._request.path_params
        details = self._switches() | {k: v for k, v in path.items() if k != "student_id"}
        if self._work:
            await run_in_threadpool(self._write, self._work, kind, details)
        else:
            async with self._request.app.state.limits.connections:
                await run_in_threadpool(self._write_alone, kind, details)

    def _kind(self, response: Response) -> Kind | None:
        method, media_type = self._request.method, response.headers.get("content-type", "")
        if self._route.endpoint in _kinds:
            return _kinds[self._route.endpoint]
        if method in ("GET", "HEAD"):
            if media_type.startswith(("image/", "video/")):
                return Kind.FACE_DATA
            return Kind.EXPORT if media_type and "json" not in media_type else None
        if self._route.path.endswith("/consent"):
            return Kind.CONSENT
        if "Accounts" in self._route.tags:
            return Kind.ACCESS
        return Kind.DELETION if method == "DELETE" else Kind.CHANGE

    def _switches(self) -> dict[str, Any]:
        """A body's yes-or-no fields, which can hold neither a secret nor a name."""
        # Starlette keeps the body here once the endpoint has parsed it.
        body = getattr(self._request, "_json", None)
        fields = body.items() if isinstance(body, dict) else ()
        return {name: value for name, value in fields if isinstance(value, bool)}

    def _write_alone(self, kind: Kind, details: dict[str, Any]) -> None:
        with self._request.app.state.runtime.work(self._request.state.caller) as work:
            self.join(work)
            self._write(work, kind, details)

    def _write(self, work: Work, kind: Kind, details: dict[str, Any]) -> None:
        details |= noted(work)
        student_pk = details.pop("student_pk", None)
        if student_pk is None and self._route.path.startswith("/v1/me/"):
            student_pk = work.caller.student_pk
        record(work, kind, self._route.name, student_pk, **details)
