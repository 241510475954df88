from uuid import UUID

from sqlalchemy import select

from adsum.gateway.courses import sections, service
from adsum.gateway.courses.schemas import (
    CourseCreate,
    CourseReply,
    CourseUpdate,
    SectionBody,
    SectionReply,
)
from adsum.gateway.courses.tables import Course, Section
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import WorkDep, api_router

router = api_router("Courses")


@router.post("/courses", status_code=201)
def create_course(work: WorkDep, body: CourseCreate) -> CourseReply:
    return CourseReply.model_validate(service.create_course(work, body))


@router.get("/courses")
def list_courses(work: WorkDep, paging: PagingDep) -> Page[CourseReply]:
    """The courses that the caller may read, by code."""
    courses = select(Course).where(work.caller.reaches(Course.id, Permission.READ))
    return paging.page(work.db, courses, [Course.code, Course.id], CourseReply.model_validate)


@router.get("/courses/{course_id}")
def get_course(work: WorkDep, course_id: UUID) -> CourseReply:
    return CourseReply.model_validate(work.reach(Course, course_id, Permission.READ))


@router.patch("/courses/{course_id}")
def update_course(work: WorkDep, course_id: UUID, body: CourseUpdate) -> CourseReply:
    """Under a new time zone, timetabled sessions that are still unused keep their local time."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    service.update_course(work, course, body)
    return CourseReply.model_validate(course)


@router.delete("/courses/{course_id}", status_code=204)
def delete_course(work: WorkDep, course_id: UUID) -> None:
    """Deletes its sessions, photos and registers too. Its students remain."""
    service.delete_course(work, work.reach(Course, course_id, Permission.MANAGE))


@router.post("/courses/{course_id}/sections", status_code=201)
def create_section(work: WorkDep, course_id: UUID, body: SectionBody) -> SectionReply:
    work.reach(Course, course_id, Permission.MANAGE)
    section = sections.name_section(work, Section(course_id=course_id), body.name)
    return SectionReply.model_validate(section)


@router.get("/courses/{course_id}/sections")
def list_sections(work: WorkDep, course_id: UUID, paging: PagingDep) -> Page[SectionReply]:
    work.reach(Course, course_id, Permission.READ)
    rows = select(Section).filter_by(course_id=course_id)
    return paging.page(work.db, rows, [Section.name], SectionReply.model_validate)


@router.put("/sections/{section_id}")
def rename_section(work: WorkDep, section_id: UUID, body: SectionBody) -> SectionReply:
    section = work.reach(Section, section_id, Permission.MANAGE)
    return SectionReply.model_validate(sections.name_section(work, section, body.name))


@router.delete("/sections/{section_id}", status_code=204)
def delete_section(work: WorkDep, section_id: UUID) -> None:
    """Its students stay on the course. 409 while it has sessions or a timetable."""
    sections.delete_section(work, work.reach(Section, section_id, Permission.MANAGE))
