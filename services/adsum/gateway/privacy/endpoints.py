from typing import Any

from fastapi import Response
from sqlalchemy import select

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.kit.routing import PHOTO_TURN, StudentIdPath, WorkDep, api_router
from adsum.gateway.privacy import notices
from adsum.gateway.privacy.export import export_student
from adsum.gateway.privacy.me import Me
from adsum.gateway.privacy.schemas import (
    ConsentStanding,
    CurrentNotice,
    NoticeBody,
    NoticeReply,
    OwnConsentBody,
    Retention,
)
from adsum.gateway.privacy.tables import Notice
from adsum.gateway.students import consent
from adsum.gateway.students.service import reach_student

router = api_router("Privacy")


class ZipResponse(Response):
    media_type = "application/zip"

    def __init__(self, content: bytes, status_code: int = 200) -> None:
        named = {"Content-Disposition": 'attachment; filename="adsum-student-data.zip"'}
        super().__init__(content, status_code, named)


_BINARY = {"schema": {"type": "string", "format": "binary"}}
_ZIP: dict[str, Any] = {
    "response_class": ZipResponse,
    "responses": {200: {"content": {ZipResponse.media_type: _BINARY}}},
    "dependencies": [PHOTO_TURN],
}


@router.get("/notice")
def get_notice(work: WorkDep) -> CurrentNotice:
    """What a student reads before consenting. Show the periods with the text."""
    notice = NoticeReply.model_validate(notices.current_notice(work))
    return CurrentNotice(**dict(notice), retention=Retention.model_validate(work.runtime.settings))


@router.get("/notices")
def list_notices(work: WorkDep, paging: PagingDep) -> Page[NoticeReply]:
    work.caller.require(Permission.ADMIN)
    notices.current_notice(work)
    return paging.page(work.db, select(Notice), [Notice.version], NoticeReply.model_validate)


@router.post("/notices", status_code=201)
def publish_notice(work: WorkDep, body: NoticeBody) -> NoticeReply:
    work.caller.require(Permission.ADMIN)
    return NoticeReply.model_validate(notices.publish_notice(work, body))


@router.get("/students/{student_id}/consent")
def get_consent(work: WorkDep, student_id: StudentIdPath) -> ConsentStanding:
    return consent.standing(work, reach_student(work, student_id, Permission.MANAGE))


@router.get("/me/consent")
def get_own_consent(work: WorkDep, me: Me) -> ConsentStanding:
    return consent.standing(work, me)


@router.put("/me/consent")
def set_own_consent(work: WorkDep, me: Me, body: OwnConsentBody) -> ConsentStanding:
    """Withdrawal erases face data at once, and nobody but the student can reverse it."""
    if body.granted and body.notice_version is None:
        raise InvalidError("notice_version: say which version of the notice you agree to.")
    consent.set_consent(work, me, body.granted, body.notice_version)
    return consent.standing(work, me)


@router.get("/me/export", **_ZIP)
def export_own_data(work: WorkDep, me: Me) -> ZipResponse:
    """All that is held about the student: JSON, and the pictures of their face."""
    return ZipResponse(export_student(work, me))


@router.get("/students/{student_id}/export", **_ZIP)
def export_student_data(work: WorkDep, student_id: StudentIdPath) -> ZipResponse:
    """For a request that a student makes outside the app."""
    return ZipResponse(export_student(work, reach_student(work, student_id, Permission.ADMIN)))
