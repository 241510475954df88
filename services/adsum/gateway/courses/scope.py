"""Holidays and leave apply to one course or, with none named, to the whole institution."""

from uuid import UUID

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.work import Work


def check_manages(work: Work, course_id: UUID | None) -> None:
    if course_id:
        work.reach(Course, course_id, Permission.MANAGE)
    else:
        work.caller.require(Permission.ADMIN)
