from uuid import UUID

from sqlalchemy import select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.limits import MEGABYTE
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import StudentIdPath, Upload, WorkDep, api_router, takes_up_to
from adsum.gateway.roster import importer, service
from adsum.gateway.roster.reader import read_roster
from adsum.gateway.roster.schemas import (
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
@takes_up_to(32 * MEGABYTE)
def import_roster(work: WorkDep, course_id: UUID, file: Upload) -> ImportReply:
    """Adds and updates students, and drops nobody. All or nothing, and safe to repeat."""
    course = work.reach(Course, course_id, Permission.MANAGE)
    return importer.import_roster(work, course, read_roster(file.file.read()))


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
def list_memberships(work: WorkDep, course_id: UUID, paging: PagingDep) -> Page[MembershipReply]:
    """Each student's sections, with their add and drop dates."""
    work.reach(Course, course_id, Permission.READ)
    rows = select(Membership).filter_by(course_id=course_id)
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
