"""The attendance grade, in the file that each LMS's gradebook imports."""

from collections.abc import Callable
from enum import StrEnum

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.problems import ConflictError
from adsum.gateway.kit.spreadsheets import Cell
from adsum.gateway.kit.work import Work
from adsum.gateway.reports.grades import course_grades
from adsum.gateway.roster.files.sheet import listed
from adsum.gateway.roster.identities import Identity, identities
from adsum.gateway.students.aliases import System

Graded = list[tuple[Identity, float | None]]
Table = list[list[Cell]]


class Lms(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"


def gradebook(work: Work, course: Course, lms: Lms, item: str, *, skip_unknown: bool) -> Table:
    """`item` names the grade in the LMS."""
    grades = course_grades(work, course)
    is_known, table = _FORMATS[lms]
    students = {pk: who for pk, who in identities(work, course).items() if pk in grades}
    unknown = [who.student_id for who in students.values() if not is_known(who)]
    if unknown and not skip_unknown:
        raise ConflictError(
            f"It is not known what {lms.title()} calls {listed(unknown, 10)}. Import its export "
            "as this course's roster first, or leave them out with ?skip_unknown=true."
        )
    return table([(who, grades[pk]) for pk, who in students.items() if is_known(who)], item)


def _canvas(graded: Graded, item: str) -> Table:
    # Canvas insists on these columns in this order, and tries the three ids in turn.
    table: Table = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", item],
        ["Points Possible", None, None, None, None, 100],
    ]
    for who, grade in graded:
        own_id, login = who.aliases.get(System.CANVAS), who.aliases.get(System.CANVAS_LOGIN)
        table.append([who.name, own_id, who.institution_id, login, None, grade])
    return table


def _moodle(graded: Graded, item: str) -> Table:
    table: Table = [["Name", "ID number", "Username", "Email address", item]]
    for who, grade in graded:
        username = who.aliases.get(System.MOODLE)
        table.append([who.name, who.institution_id, username, who.email, grade])
    return table


def _blackboard(graded: Graded, item: str) -> Table:
    # Any further column would become a new one in the Grade Center.
    table: Table = [["Username", item]]
    return table + [[who.aliases[System.BLACKBOARD], grade] for who, grade in graded]


def _brightspace(graded: Graded, item: str) -> Table:
    table: Table = [["OrgDefinedId", "Username", f"{item} Points Grade", "End-of-Line Indicator"]]
    for who, grade in graded:
        keys = who.institution_id, who.aliases.get(System.BRIGHTSPACE)
        table.append([*(key and f"#{key}" for key in keys), grade, "#"])
    return table


_FORMATS: dict[Lms, tuple[Callable[[Identity], object], Callable[[Graded, str], Table]]] = {
    Lms.CANVAS: (lambda who: who.institution_id or System.CANVAS in who.aliases, _canvas),
    Lms.MOODLE: (
        lambda who: who.institution_id or who.email or System.MOODLE in who.aliases,
        _moodle,
    ),
    Lms.BLACKBOARD: (lambda who: System.BLACKBOARD in who.aliases, _blackboard),
    Lms.BRIGHTSPACE: (
        lambda who: who.institution_id or System.BRIGHTSPACE in who.aliases,
        _brightspace,
    ),
}
