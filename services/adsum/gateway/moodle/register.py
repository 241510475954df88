"""A session's register in Moodle's terms."""

from collections import defaultdict
from collections.abc import Sequence

from adsum.gateway.attendance.service import read_register
from adsum.gateway.kit.spreadsheets import Cell
from adsum.gateway.kit.work import Work
from adsum.gateway.moodle.client import User
from adsum.gateway.moodle.schemas import Acronyms, UserField
from adsum.gateway.moodle.tables import MoodleLink
from adsum.gateway.roster.identities import Identity, identities
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.aliases import System

# By `Student.id`, each with their status's acronym.
Marks = dict[int, tuple[Identity, str]]


def marks_of(work: Work, session: ClassSession, acronyms: Acronyms) -> Marks:
    """Without the unconfirmed, for whom Moodle has no status."""
    spelt = acronyms.model_dump()
    statuses = {each.student_id: each.status for each in read_register(work, session).records}
    return {
        student_pk: (who, spelt[status])
        for student_pk, who in identities(work, session.course).items()
        if (status := statuses.get(who.student_id, "")) in spelt
    }


def known_as(who: Identity, field: UserField) -> str | None:
    return {
        UserField.IDNUMBER: who.institution_id,
        UserField.USERNAME: who.aliases.get(System.MOODLE),
        UserField.EMAIL: who.email,
    }[field]


def match_users(marks: Marks, users: Sequence[User]) -> dict[int, int]:
    """Moodle's user ids by `Student.id`. A value that two people share matches neither."""
    matched: dict[int, int] = {}
    for field in UserField:
        ours, theirs, taken = defaultdict(list), defaultdict(list), set(matched.values())
        for student_pk, (who, _) in marks.items():
            if student_pk not in matched and (value := known_as(who, field)):
                ours[value.lower()].append(student_pk)
        for user in users:
            theirs[getattr(user, field).lower()].append(user.id)
        for value, students in ours.items():
            if len(students) == len(theirs[value]) == 1 and theirs[value][0] not in taken:
                matched[students[0]] = theirs[value][0]
    return matched


def import_rows(
    work: Work, session: ClassSession, by: UserField | None, chosen: dict[str, str]
) -> list[list[Cell]]:
    """The file that the activity's "Upload attendance by CSV" takes."""
    link = work.db.get(MoodleLink, session.course_id)
    marks = marks_of(work, session, Acronyms(**(link.acronyms if link else {}) | chosen)).values()
    field = by or max(UserField, key=lambda f: sum(bool(known_as(who, f)) for who, _ in marks))
    # Under an id that Moodle does not have, a student is named in its warning and not lost.
    rows: list[list[Cell]] = [[known_as(who, field) or who.student_id, mark] for who, mark in marks]
    return [[field, "status"], *rows]
