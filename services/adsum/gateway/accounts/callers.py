"""What an account, or a key, may do. Read afresh for each request, so a change bites at once."""

from dataclasses import replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, bindparam, select

from adsum.gateway.accounts.addresses import folded
from adsum.gateway.accounts.tables import Account, ApiKey, CourseRole, Role, SignIn, Staff
from adsum.gateway.kit.access import SYSTEM, Caller, Permission
from adsum.gateway.kit.database import now
from adsum.gateway.kit.work import Work
from adsum.gateway.students.tables import Student

GRANTS = {
    CourseRole.TEACHER: frozenset({Permission.READ, Permission.ATTEND, Permission.MANAGE}),
    CourseRole.ASSISTANT: frozenset({Permission.READ, Permission.ATTEND}),
}
# How stale a key's `used_at` may be; writing it on every request would cost more than the rest.
_USE_NOTED_EVERY = timedelta(hours=1)


def _holders(*where: ColumnElement[bool]) -> Any:
    return (
        select(Account, Student.email, Staff.course_id, Staff.role)
        .outerjoin(Student, Student.id == Account.student_pk)
        .outerjoin(Staff, Staff.account_id == Account.id)
        .where(~Account.disabled, *where)
    )


_BY_ACCOUNT = _holders(Account.id == bindparam("id"))
_BY_SIGN_IN = _holders(SignIn.id == bindparam("id"), SignIn.expires_at > bindparam("now")).join(
    SignIn, SignIn.account_id == Account.id
)


def account_caller(work: Work, account_id: UUID) -> Caller | None:
    return _caller(work.db.execute(_BY_ACCOUNT, {"id": account_id}).all())


def signed_in_caller(work: Work, sign_in_id: UUID) -> Caller | None:
    caller = _caller(work.db.execute(_BY_SIGN_IN, {"id": sign_in_id, "now": now()}).all())
    return caller and replace(caller, sign_in_id=sign_in_id)


def key_caller(work: Work, key_digest: str) -> Caller | None:
    key = work.db.scalar(select(ApiKey).filter_by(digest=key_digest))
    if key is None or (key.expires_at and key.expires_at <= now()):
        return None
    owner = account_caller(work, key.account_id) if key.account_id else SYSTEM
    if key.used_at is None or key.used_at < now() - _USE_NOTED_EVERY:
        key.used_at = now()
    return owner and _narrowed(owner, key)


def _caller(rows: Any) -> Caller | None:
    if not rows:
        return None
    account, student_email = rows[0][:2]
    by_course = {course_id: GRANTS[role] for _, _, course_id, role in rows if course_id}
    is_student = not account.student_by_email or folded(student_email or "") == account.email
    # The logs keep this name for good, so a student's says nothing that erasure should remove.
    name = f"account {account.id.hex[:12]}"
    if by_course or account.role != Role.MEMBER:
        name = account.email or f"{account.name} ({name})"
    return Caller(
        name,
        frozenset(Permission if account.role == Role.ADMIN else ()),
        by_course,
        account_id=account.id,
        student_pk=account.student_pk if is_student else None,
        creates_courses=account.role != Role.MEMBER,
    )


def _narrowed(owner: Caller, key: ApiKey) -> Caller:
    """A key never does more than its owner could now."""
    wanted = frozenset(map(Permission, key.permissions))
    unlimited = key.course_ids is None
    courses = owner.by_course if key.course_ids is None else map(UUID, key.course_ids)
    return Caller(
        f"key {key.name} (…{key.hint})",
        owner.everywhere & wanted if unlimited else frozenset(),
        {course: frozenset(p for p in wanted if owner.may(p, course)) for course in courses},
        account_id=key.account_id,
        key_id=key.id,
        creates_courses=unlimited and owner.creates_courses and Permission.MANAGE in wanted,
    )
