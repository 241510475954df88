from uuid import UUID

from fastapi import UploadFile
from sqlalchemy import select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.images import JPEG, JpegResponse
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import (
    PHOTO_TURN,
    StudentIdPath,
    Upload,
    WorkDep,
    api_router,
    takes_up_to,
)
from adsum.gateway.students.service import reach_current_student, reach_student
from adsum.gateway.templates import archives, bulk, service, vault
from adsum.gateway.templates.lookalikes import find_lookalikes
from adsum.gateway.templates.portraits import visible
from adsum.gateway.templates.schemas import LookalikesReply, PortraitsReply, TemplateReply
from adsum.gateway.templates.tables import Template
from adsum.vision.decode import MAX_BYTES

router = api_router("Portraits")


@router.post("/students/{student_id}/photos", status_code=201, dependencies=[PHOTO_TURN])
@takes_up_to(MAX_BYTES)
def add_portrait(work: WorkDep, student_id: StudentIdPath, file: Upload) -> TemplateReply:
    """Enrols a face. 409 without consent; 422 without one usable face."""
    student = reach_current_student(work, student_id, Permission.MANAGE)
    service.require_consent(student)
    sample = service.read_portrait(work.runtime, file.file.read(), work.runtime.networks.model())
    return TemplateReply.model_validate(service.add_portrait(work, student, sample))


@router.post("/courses/{course_id}/portraits")
@takes_up_to(archives.MAX_UPLOAD_BYTES)
def add_portraits(work: WorkDep, course_id: UUID, file: list[UploadFile]) -> PortraitsReply:
    """Enrols a zip, or several files, of portraits named by student id. Safe to repeat."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    files = [found for sent in file for found in archives.files_in(sent.filename or "", sent.file)]
    return bulk.enrol_portraits(work, course, files)


@router.get("/courses/{course_id}/lookalikes")
def list_lookalikes(work: WorkDep, course_id: UUID) -> LookalikesReply:
    """Pairs of students on the course who seem to be enrolled with one face. Unpaged."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    return LookalikesReply(items=find_lookalikes(work, course))


@router.get("/students/{student_id}/photos")
def list_templates(
    work: WorkDep, student_id: StudentIdPath, paging: PagingDep
) -> Page[TemplateReply]:
    """The student's portraits, and the faces named in the caller's courses. Oldest first."""
    student = reach_student(work, student_id, Permission.ATTEND)
    rows = select(Template).filter_by(student_pk=student.id).where(visible(work))
    keys = [Template.created_at, Template.id]
    return paging.page(work.db, rows, keys, TemplateReply.model_validate)


@router.get("/students/{student_id}/photos/{template_id}/image", **JPEG)
def get_template_image(work: WorkDep, student_id: StudentIdPath, template_id: UUID) -> JpegResponse:
    """The aligned crop of the face, which is all that is kept of a portrait."""
    student = reach_student(work, student_id, Permission.ATTEND)
    template = service.find_template(work, student, template_id)
    return JpegResponse(vault.open_crop(work.runtime, template.id, template.crop))


@router.delete("/students/{student_id}/photos/{template_id}", status_code=204)
def delete_template(work: WorkDep, student_id: StudentIdPath, template_id: UUID) -> None:
    student = reach_student(work, student_id, Permission.MANAGE)
    work.db.delete(service.find_template(work, student, template_id))
