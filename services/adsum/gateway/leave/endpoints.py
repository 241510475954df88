from uuid import UUID

from sqlalchemy import select

from adsum.gateway.courses.scope import check_manages
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import StudentIdPath, WorkDep, api_router
from adsum.gateway.leave import service
from adsum.gateway.leave.schemas import LeaveBody, LeaveReply
from adsum.gateway.leave.tables import Leave
from adsum.gateway.students.service import reach_student

router = api_router("Leave")


@router.post("/students/{student_id}/leave", status_code=201)
def grant_leave(work: WorkDep, student_id: StudentIdPath, body: LeaveBody) -> LeaveReply:
    """The student is excused from the sessions on these days, unless they attend."""
    student = reach_student(work, student_id, Permission.MANAGE)
    return LeaveReply.model_validate(service.set_leave(work, Leave(student=student), body))


@router.get("/students/{student_id}/leave")
def list_leave(work: WorkDep, student_id: StudentIdPath, paging: PagingDep) -> Page[LeaveReply]:
    student = reach_student(work, student_id, Permission.READ)
    rows = select(Leave).filter_by(student=student)
    rows = rows.where(work.caller.reaches(Leave.course_id, Permission.READ))
    return paging.page(work.db, rows, [Leave.first_day, Leave.id], LeaveReply.model_validate)


@router.put("/leave/{leave_id}")
def update_leave(work: WorkDep, leave_id: UUID, body: LeaveBody) -> LeaveReply:
    return LeaveReply.model_validate(service.set_leave(work, _managed(work, leave_id), body))


@router.delete("/leave/{leave_id}", status_code=204)
def delete_leave(work: WorkDep, leave_id: UUID) -> None:
    service.delete_leave(work, _managed(work, leave_id))


def _managed(work: WorkDep, leave_id: UUID) -> Leave:
    leave = work.reach(Leave, leave_id, Permission.MANAGE)
    check_manages(work, leave.course_id)
    return leave
