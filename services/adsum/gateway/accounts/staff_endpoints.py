from uuid import UUID

from fastapi import Request
from limits import RateLimitItemPerHour
from sqlalchemy import select

from adsum.gateway.accounts import staff
from adsum.gateway.accounts.schemas import StaffCreate, StaffReply, StaffRole
from adsum.gateway.accounts.tables import Staff
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import WorkDep, api_router, limits_of

router = api_router("Accounts")

# Each sends an email to any address that the teacher names.
INVITATIONS = RateLimitItemPerHour(200)


@router.get("/courses/{course_id}/staff")
def list_staff(work: WorkDep, course_id: UUID, paging: PagingDep) -> Page[StaffReply]:
    work.reach(Course, course_id, Permission.READ)
    rows = select(Staff).filter_by(course_id=course_id)
    return paging.page(work.db, rows, [Staff.account_id], _reply)


@router.post("/courses/{course_id}/staff", status_code=201)
def add_staff(request: Request, work: WorkDep, course_id: UUID, body: StaffCreate) -> StaffReply:
    """Emails them a sign-in link, and makes their account if they have none."""
    course = staff.course_to_staff(work, course_id)
    if not work.caller.may(Permission.ADMIN):
        limits_of(request).count(f"invitations {work.caller.account_id}", INVITATIONS)
    return _reply(staff.add_staff(work, course, body))


@router.put("/courses/{course_id}/staff/{account_id}")
def update_staff(work: WorkDep, course_id: UUID, account_id: UUID, body: StaffRole) -> StaffReply:
    course = staff.course_to_staff(work, course_id)
    return _reply(staff.change_staff(work, course, account_id, body.role))


@router.delete("/courses/{course_id}/staff/{account_id}", status_code=204)
def remove_staff(work: WorkDep, course_id: UUID, account_id: UUID) -> None:
    """Only an admin may remove a course's last teacher."""
    staff.change_staff(work, staff.course_to_staff(work, course_id), account_id, None)


def _reply(row: Staff) -> StaffReply:
    account = row.account
    return StaffReply(account_id=account.id, name=account.name, email=account.email, role=row.role)
