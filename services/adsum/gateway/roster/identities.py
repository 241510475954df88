"""How each LMS knows a course's students."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.work import Work
from adsum.gateway.roster.rows import provisional_id
from adsum.gateway.roster.service import members
from adsum.gateway.roster.tables import Alias
from adsum.gateway.students.tables import Student


class Identity(NamedTuple):
    student_id: str
    # None while `student_id` only stands in for it.
    institution_id: str | None
    name: str
    email: str | None
    aliases: dict[str, str]


def identities(work: Work, course: Course) -> dict[int, Identity]:
    """By `Student.id`, in order of `student_id`. Former students too."""
    students = members(course, former_too=True)
    held = select(Alias.student_pk, Alias.system, Alias.value).where(
        Alias.student_pk.in_(students.with_only_columns(Student.id))
    )
    aliases: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for student_pk, system, value in work.db.execute(held.order_by(Alias.id)):
        aliases[student_pk].append((system, value))
    found = {}
    for student in work.db.scalars(students.order_by(Student.student_id)):
        sources = [*aliases[student.id], ("", student.email or "")]
        stands_in = any(student.student_id == provisional_id(*source) for source in sources)
        found[student.id] = Identity(
            student.student_id,
            None if stands_in else student.student_id,
            student.name,
            student.email,
            dict(aliases[student.id]),
        )
    return found
