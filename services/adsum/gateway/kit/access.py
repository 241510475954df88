"""Who is calling, and what they may do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from adsum.gateway.kit.problems import ForbiddenError


class Permission(StrEnum):
    # A course's roster, sessions, registers and reports.
    READ = "read"
    # Its photos, and the making and correcting of its registers.
    ATTEND = "attend"
    # Its settings, roster, timetable and portraits.
    MANAGE = "manage"
    # The installation, and students apart from any course.
    ADMIN = "admin"


@dataclass(frozen=True)
class Caller:
    # What the log of changes records.
    name: str
    everywhere: frozenset[Permission] = frozenset()
    by_course: Mapping[UUID, frozenset[Permission]] = field(default_factory=dict)
    # The person who is calling, or who owns the key.
    account_id: UUID | None = None
    # A student has no permission: their routes ask who they are.
    student_pk: int | None = None
    sign_in_id: UUID | None = None
    key_id: UUID | None = None
    creates_courses: bool = False

    @property
    def id(self) -> str:
        """Tells callers apart, and outlasts a sign-in and a change of name."""
        return str(self.key_id or self.account_id or self.name)

    def may(self, permission: Permission, course_id: UUID | None = None) -> bool:
        return permission in self.everywhere or (
            course_id is not None and permission in self.by_course.get(course_id, ())
        )

    def require(self, permission: Permission, course_id: UUID | None = None) -> None:
        if not self.may(permission, course_id):
            raise ForbiddenError(f"This needs the permission `{permission}`.")

    def is_student(self, student_pk: int) -> bool:
        return self.student_pk is not None and self.student_pk == student_pk

    def require_student(self, student_pk: int) -> None:
        if not self.is_student(student_pk) and not self.may(Permission.ADMIN):
            raise ForbiddenError("Only the student, or an admin, may do this.")

    def reaches(
        self, course_id: sa.SQLColumnExpression[Any], permission: Permission
    ) -> sa.ColumnElement[bool]:
        """Restricts a query to the courses in which the caller has this permission."""
        if permission in self.everywhere:
            return sa.true()
        return course_id.in_([course for course in self.by_course if self.may(permission, course)])


def all_powerful(name: str) -> Caller:
    return Caller(name, frozenset(Permission))


SYSTEM = all_powerful("system")
