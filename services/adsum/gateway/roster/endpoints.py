from typing import Annotated
from uuid import UUID

from fastapi import Query
from sqlalchemy import select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.fields import StudentId
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import StudentIdPath, Upload, WorkDep, api_router, takes_up_to
from adsum.gateway.roster import importer, service
from adsum.gateway.roster.files.sheet import MAX_BYTES
from adsum.gateway.roster.reader import read_roster
from adsum.gateway.roster.schemas import (
    ImportOptions,
    ImportReply,
    MemberCreate,
    MemberReply,
    MembershipBody,
    MembershipReply,
)
from adsum.gateway.roster.tables import Membership
from adsum.gateway.students.schemas import StudentReply
from adsum.gateway.students.tables import Student
from adsum.gateway.templates.gallery import with_templates

router = api_router("Roster")


@router.post("/courses/{course_id}/roster")
@takes_up_to(MAX_BYTES)
def import_roster(
    work: WorkDep, course_id: UUID, file: Upload, options: Annotated[ImportOptions, Query()]
) -> ImportReply:
    """Takes an LMS's export unedited, a OneRoster zip, or CSV, XLSX, XLS or ODS.

    Adds and updates students, and drops nobody without `replace`. All or nothing, and safe to
    repeat. A 422 that asks for a choice lists the `columns` or `parts` to choose from.
    """
    course = work.reach(Course, course_id, Permission.MANAGE)
    filename = file.filename or ""
    roster = read_roster(file.file.read(), options, filename=filename, course_code=course.code)
    return importer.import_roster(
        work, course, roster, replace=options.replace, dry_run=options.dry_run
    )


@router.get("/courses/{course_id}/students")
def list_members(
    work: WorkDep, course_id: UUID, paging: PagingDep, include_former: bool = False
) -> Page[MemberReply]:
    students = service.members(
        work.reach(Course, course_id, Permission.READ), former_too=include_former
    )
    page: Page[StudentReply] = paging.page(
        work.db, students, [Student.student_id], StudentReply.model_validate
    )
    enrolled = with_templates(work, [student.student_id for student in page.items])
    items = [
        MemberReply(**dict(student), has_portrait=student.student_id in enrolled)
        for student in page.items
    ]
    return Page(items=items, next=page.next)


@router.post("/courses/{course_id}/students", status_code=201)
def add_member(work: WorkDep, course_id: UUID, body: MemberCreate) -> MembershipReply:
    """Puts one student on the roster, or into a further section."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    return MembershipReply.model_validate(service.add_member(work, course, body))


@router.delete("/courses/{course_id}/students/{student_id}", status_code=204)
def remove_member(work: WorkDep, course_id: UUID, student_id: StudentIdPath) -> None:
    """Takes a student off the roster. Closed sessions keep their records."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    service.remove_member(work, course, service.find_member(work, course_id, student_id))


@router.get("/courses/{course_id}/memberships")
def list_memberships(
    work: WorkDep, course_id: UUID, paging: PagingDep, student_id: StudentId | None = None
) -> Page[MembershipReply]:
    """Each student's sections, with their add and drop dates."""
    work.reach(Course, course_id, Permission.READ)
    rows = select(Membership).filter_by(course_id=course_id)
    if student_id:
        rows = rows.where(Membership.student.has(student_id=student_id))
    keys = [Membership.student_pk, Membership.id]
    return paging.page(work.db, rows, keys, MembershipReply.model_validate)


@router.put("/memberships/{membership_id}")
def set_membership(work: WorkDep, membership_id: UUID, body: MembershipBody) -> MembershipReply:
    membership = work.reach(Membership, membership_id, Permission.MANAGE)
    return MembershipReply.model_validate(service.set_membership(work, membership, body))


@router.delete("/memberships/{membership_id}", status_code=204)
def delete_membership(work: WorkDep, membership_id: UUID) -> None:
    """For a membership made by mistake: the sessions that it covered stop counting."""
    work.db.delete(work.reach(Membership, membership_id, Permission.MANAGE))
