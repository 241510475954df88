"""Only the closed sessions that a student was expected at are counted."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, SQLColumnExpression, String, cast, func, select

from adsum.gateway.attendance.rules import BY_DEFAULT, Status
from adsum.gateway.attendance.tables import Record
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.work import Work
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession, State

# How many records have each status.
Counts = dict[str, int]


@dataclass
class Register:
    """One session's students, as sets of `Student.id`."""

    closed: bool = False
    expected: set[int] = field(default_factory=set)
    # With the guests: those who were seen or marked, though not expected.
    by_status: defaultdict[Status, set[int]] = field(default_factory=lambda: defaultdict(set))

    def counted(self) -> dict[Status, set[int]]:
        decided = self.by_status.keys() - {Status.UNCONFIRMED} if self.closed else ()
        return {status: self.by_status[status] & self.expected for status in decided}


Registers = defaultdict[UUID, Register]


def read_registers(work: Work, course: Course, only: Collection[int] | None = None) -> Registers:
    """By session. `only` is at most a page of students.

    The two sides are read apart and a session at a time. Joined in SQL, each record costs a look-up
    of its student's memberships, which is ten times slower.
    """
    in_course = ClassSession.course_id == course.id
    expected = (
        select(ClassSession.id, ClassSession.state, _listed(Membership.student_pk))
        .join(Membership, membership_covers_session())
        .where(in_course)
        .group_by(ClassSession.id)
    )
    keys = Record.session_id, Record.status, Record.source
    recorded = select(*keys, _listed(Record.student_pk)).join(ClassSession).where(in_course)
    if only is not None:
        expected = expected.where(Membership.student_pk.in_(only))
        recorded = recorded.where(Record.student_pk.in_(only))
    registers: Registers = defaultdict(Register)
    for session_id, state, students in work.db.execute(expected):
        registers[session_id] = Register(state == State.CLOSED, _parsed(students))
    for session_id, status, source, students in work.db.execute(recorded.group_by(*keys)):
        register, named = registers[session_id], _parsed(students)
        register.by_status[status] |= named & register.expected if source in BY_DEFAULT else named
    return registers


def counts_by_student(
    work: Work, course: Course, only: Collection[int] | None = None
) -> defaultdict[int, Counts]:
    return student_counts(read_registers(work, course, only))


def student_counts(registers: Registers) -> defaultdict[int, Counts]:
    times: defaultdict[Status, Counter[int]] = defaultdict(Counter)
    for register in registers.values():
        for status, students in register.counted().items():
            times[status].update(students)
    counts: defaultdict[int, Counts] = defaultdict(dict)
    for status, by_student in times.items():
        for student, count in by_student.items():
            counts[student][status] = count
    return counts


def session_counts(register: Register) -> Counts:
    return {status: len(students) for status, students in register.counted().items()}


def _listed(student_pk: SQLColumnExpression[Any]) -> ColumnElement[str]:
    return func.aggregate_strings(cast(student_pk, String), ",")


def _parsed(students: str) -> set[int]:
    return set(map(int, students.split(",")))
