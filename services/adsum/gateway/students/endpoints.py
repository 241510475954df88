from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import StudentIdPath, WorkDep, api_router
from adsum.gateway.students import consent, service
from adsum.gateway.students.schemas import (
    ConsentBody,
    ConsentReply,
    StudentCreate,
    StudentReply,
    StudentUpdate,
)
from adsum.gateway.students.service import reach_student
from adsum.gateway.students.tables import Student

router = api_router("Students")


@router.post("/students", status_code=201)
def create_student(work: WorkDep, body: StudentCreate) -> StudentReply:
    work.caller.require(Permission.ADMIN)
    return StudentReply.model_validate(service.create_student(work, body))


@router.get("/students")
def list_students(work: WorkDep, paging: PagingDep) -> Page[StudentReply]:
    students = service.reachable_students(work, Permission.READ)
    return paging.page(work.db, students, [Student.student_id], StudentReply.model_validate)


@router.get("/students/{student_id}")
def get_student(work: WorkDep, student_id: StudentIdPath) -> StudentReply:
    return StudentReply.model_validate(reach_student(work, student_id, Permission.READ))


@router.patch("/students/{student_id}")
def update_student(work: WorkDep, student_id: StudentIdPath, body: StudentUpdate) -> StudentReply:
    student = reach_student(work, student_id, Permission.ADMIN)
    service.update_student(work, student, body)
    return StudentReply.model_validate(student)


@router.delete("/students/{student_id}", status_code=204)
def delete_student(work: WorkDep, student_id: StudentIdPath) -> None:
    """Erases the student, their face data and their attendance in every course."""
    service.delete_student(work, reach_student(work, student_id, Permission.ADMIN))


@router.put("/students/{student_id}/consent")
def set_consent(work: WorkDep, student_id: StudentIdPath, body: ConsentBody) -> ConsentReply:
    """Withdrawal erases the student's portraits and templates at once, and leaves attendance."""
    student = reach_student(work, student_id, Permission.MANAGE)
    consent.set_consent(work, student, body.granted)
    return ConsentReply(student_id=student.student_id, granted=student.consents)
