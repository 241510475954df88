"""Works out which stored student a row of a roster is. A name alone never decides it."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.bulk import among
from adsum.gateway.kit.work import Work
from adsum.gateway.roster.rows import Roster, Row, provisional_id
from adsum.gateway.roster.tables import Alias, Membership
from adsum.gateway.students.aliases import System
from adsum.gateway.students.names import alike, same_email
from adsum.gateway.students.tables import Student

SOMEONE_ELSE = (
    "The id {!r} belongs to a student with another name and email. "
    "Use the institution's own ids, or ask an administrator."
)
_DETAILS = (Student.id, Student.student_id, Student.name, Student.email)


class Known(NamedTuple):
    pk: int
    student_id: str
    name: str
    email: str | None


class Directory:
    """The stored students whom a roster may mean, read in a few queries."""

    def __init__(self, work: Work, course: Course, roster: Roster) -> None:
        self._db, rows = work.db, roster.rows
        self._is_admin = work.caller.may(Permission.ADMIN)
        self._match_emails = roster.match_emails
        on_course = Student.id.in_(select(Membership.student_pk).filter_by(course_id=course.id))
        # Former ones too.
        self.members = {student.pk: student for student in self._students(on_course)}
        self._by_id = {student.student_id: student for student in self.members.values()}
        self._unpadded = {_bare(key): student for key, student in self._by_id.items()}
        self._taken = {row.student_id for row in rows}
        others = {row.key for row in rows} - self._by_id.keys()
        self._by_id |= self._aliased(System.MERGED, others) | self._with_ids(others)

        values = defaultdict(list)
        for row in rows:
            for system, value in row.aliases.items():
                values[system].append(value)
        self._by_alias = {system: self._aliased(system, values[system]) for system in values}

        unplaced = [row for row in rows if self._match_emails and row.key not in self._by_id]
        self._by_id |= self._with_ids({provisional_id("", r.email) for r in unplaced if r.email})
        emails = {row.email.lower() for row in unplaced if row.email and not row.student_id}
        self._by_email: dict[str, list[Known]] = defaultdict(list)
        for student in self._students(among(self._db, func.lower(Student.email), emails)):
            self._by_email[(student.email or "").lower()].append(student)

    def find(self, row: Row) -> Known | None:
        if not row.student_id:
            by_alias = next(iter(self.aliased(row).values()), None)
            return by_alias or self._by_id.get(row.key) or self._emailed(row)
        if row.student_id not in self._by_id:
            student = self._provisional(row) or self._padded(row)
            # Two ids in one roster are two people.
            if student and student.student_id not in self._taken:
                self._taken.add(student.student_id)
                self._by_id[row.student_id] = student
        return self._by_id.get(row.student_id)

    def aliased(self, row: Row) -> dict[str, Known]:
        """Who already has each of the row's aliases, by system."""
        return {
            system: student
            for system, value in row.aliases.items()
            if (student := self._by_alias[system].get(value))
        }

    def admits(self, row: Row, student: Known) -> bool:
        """A teacher needs a second fact about another's student, beside the one that found them.

        Two who each number their class from 1 must not come to share students.
        """
        if self._is_admin or student.pk in self.members:
            return True
        keys = bool(row.student_id) + (student in self.aliased(row).values())
        return (
            keys == 2
            or alike(row.name, student.name)
            or (keys == 1 and same_email(row.email, student.email))
        )

    def _provisional(self, row: Row) -> Known | None:
        """One who came earlier in a roster that lacked the institution's id."""
        for student in self.aliased(row).values():
            if is_provisional(student, row):
                return student
        if self._match_emails and row.email:
            by_email = self._by_id.get(provisional_id("", row.email))
            if by_email and is_provisional(by_email, row) and alike(row.name, by_email.name):
                return by_email
        return None

    def _padded(self, row: Row) -> Known | None:
        """A spreadsheet that saves a CSV file again turns `00123` into `123`; people vary case."""
        student = self._unpadded.get(_bare(row.key))
        return student if student and alike(row.name, student.name) else None

    def _emailed(self, row: Row) -> Known | None:
        sharing = self._by_email.get((row.email or "").lower(), [])
        named = [student for student in sharing if alike(row.name, student.name)]
        return named[0] if len(named) == 1 else None

    def _students(self, which: ColumnElement[bool]) -> list[Known]:
        return [Known(*row) for row in self._db.execute(select(*_DETAILS).where(which))]

    def _with_ids(self, ids: Collection[str]) -> dict[str, Known]:
        students = self._students(among(self._db, Student.student_id, ids))
        return {student.student_id: student for student in students}

    def _aliased(self, system: str, values: Collection[str]) -> dict[str, Known]:
        rows = self._db.execute(
            select(Alias.value, *_DETAILS)
            .join_from(Alias, Student)
            .where(Alias.system == system, among(self._db, Alias.value, values))
        )
        return {row[0]: Known._make(row[1:]) for row in rows}


def is_provisional(student: Known, row: Row) -> bool:
    sources = [*row.aliases.items(), ("", row.email or "")]
    return any(student.student_id == provisional_id(*source) for source in sources)


def _bare(student_id: str) -> str:
    return student_id.lstrip("0").lower()
