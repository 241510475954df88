"""The student who is calling."""

from typing import Annotated

from fastapi import Depends

from adsum.gateway.kit.problems import ForbiddenError
from adsum.gateway.kit.routing import WorkDep
from adsum.gateway.students.tables import Student


def _me(work: WorkDep) -> Student:
    student_pk = work.caller.student_pk
    if student_pk is None or (student := work.db.get(Student, student_pk)) is None:
        raise ForbiddenError("This is for students, and you are not signed in as one.")
    return student


Me = Annotated[Student, Depends(_me)]
