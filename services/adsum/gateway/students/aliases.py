"""Students by the ids that other systems know them by."""

from enum import StrEnum
from uuid import UUID

from sqlalchemy import select

from adsum.gateway.kit.work import Work
from adsum.gateway.roster.tables import Alias, Membership
from adsum.gateway.students.tables import Student


class System(StrEnum):
    """Those that files name. Each LTI platform is a further one, `lti:<its id>`."""

    CANVAS = "canvas"
    CANVAS_LOGIN = "canvas-login"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"
    ONEROSTER = "oneroster"
    # The `student_id` of a record that was merged into this one.
    MERGED = "merged"


def student_by_alias(work: Work, system: str, value: str) -> Student | None:
    """Whoever is calling."""
    named = select(Student).join(Alias).where(Alias.system == system, Alias.value == value)
    return work.db.scalar(named)


def aliases_in(work: Work, course_id: UUID, system: str) -> dict[int, list[str]]:
    """By `Student.id`, for the course's students, former ones too. The latest first."""
    on_course = select(Membership.student_pk).filter_by(course_id=course_id)
    rows = work.db.execute(
        select(Alias.student_pk, Alias.value)
        .where(Alias.system == system, Alias.student_pk.in_(on_course))
        .order_by(Alias.id.desc())
    )
    found: dict[int, list[str]] = {}
    for student_pk, value in rows:
        found.setdefault(student_pk, []).append(value)
    return found
