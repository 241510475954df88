from typing import Annotated

from fastapi import Query
from sqlalchemy import delete, select

from adsum.gateway.audit.log import note
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.fields import Name
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import StudentIdPath, WorkDep, api_router
from adsum.gateway.roster.tables import Alias
from adsum.gateway.students import consent, service
from adsum.gateway.students.merge import merge_students
from adsum.gateway.students.schemas import (
    AliasReply,
    ConsentBody,
    ConsentReply,
    MergeBody,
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
def list_students(
    work: WorkDep,
    paging: PagingDep,
    search: Annotated[Name | None, Query(description="Part of an id, name or email.")] = None,
) -> Page[StudentReply]:
    students = service.reachable_students(work, Permission.READ)
    if search:
        students = students.where(service.matching(search))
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


@router.post("/students/{student_id}/merge")
def merge_student(work: WorkDep, student_id: StudentIdPath, body: MergeBody) -> StudentReply:
    """Moves all that the duplicate has to this student, and deletes it. It cannot be undone."""
    student = reach_student(work, student_id, Permission.ADMIN)
    duplicate = reach_student(work, body.duplicate_id, Permission.ADMIN)
    note(work, duplicate_pk=duplicate.id)
    merge_students(work, student, duplicate)
    return StudentReply.model_validate(student)


@router.get("/students/{student_id}/aliases")
def list_aliases(work: WorkDep, student_id: StudentIdPath, paging: PagingDep) -> Page[AliasReply]:
    """The ids that other systems know the student by."""
    student = reach_student(work, student_id, Permission.ADMIN)
    aliases = select(Alias).filter_by(student_pk=student.id)
    return paging.page(work.db, aliases, [Alias.id], AliasReply.model_validate)


@router.delete("/students/{student_id}/aliases", status_code=204)
def delete_aliases(work: WorkDep, student_id: StudentIdPath, system: Name) -> None:
    """Forgets the student's ids in one system. The next import from it gives them again."""
    student = reach_student(work, student_id, Permission.ADMIN)
    work.db.execute(delete(Alias).filter_by(student_pk=student.id, system=system))


@router.put("/students/{student_id}/consent")
def set_consent(work: WorkDep, student_id: StudentIdPath, body: ConsentBody) -> ConsentReply:
    """Withdrawal erases the student's portraits and templates at once, and leaves attendance."""
    student = service.reach_current_student(work, student_id, Permission.MANAGE)
    consent.set_consent(work, student, body.granted)
    return ConsentReply(student_id=student.student_id, granted=student.consents)
