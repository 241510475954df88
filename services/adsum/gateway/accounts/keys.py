"""API keys. A key is random enough that a plain digest of it is safe to store."""

import secrets
from uuid import UUID

from sqlalchemy import Select, func, select

from adsum.gateway.accounts.schemas import KeyCreate
from adsum.gateway.accounts.tables import ApiKey
from adsum.gateway.audit.log import note
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.problems import ConflictError, ForbiddenError, NotFoundError
from adsum.gateway.kit.work import Work

KEY_PREFIX = "adsum_key_"
MOST_KEYS = 500


def reachable_keys(work: Work) -> Select[ApiKey]:
    """An admin's are all; anyone else's, their own. A narrow key must not breed."""
    if work.caller.may(Permission.ADMIN):
        return select(ApiKey)
    if work.caller.key_id:
        raise ForbiddenError("Sign in to manage keys; a key cannot, unless it is an admin's.")
    return select(ApiKey).filter_by(account_id=work.caller.account_id)


def create_key(work: Work, body: KeyCreate) -> tuple[ApiKey, str]:
    held = reachable_keys(work).filter_by(account_id=work.caller.account_id)
    permissions = sorted(Permission if Permission.ADMIN in body.permissions else body.permissions)
    _check_within_rights(work, permissions, body.course_ids)
    if work.db.execute(select(func.count()).select_from(held.subquery())).scalar_one() >= MOST_KEYS:
        raise ConflictError(f"An account may hold {MOST_KEYS} keys. Revoke one first.")
    secret = KEY_PREFIX + secrets.token_urlsafe(32)
    key = ApiKey(
        digest=digest(secret.encode()),
        hint=secret[-6:],
        name=body.name,
        account_id=work.caller.account_id,
        permissions=permissions,
        course_ids=sorted(map(str, body.course_ids)) if body.course_ids else None,
        expires_at=body.expires_at,
    )
    work.add(key)
    note(work, key_id=key.id, hint=key.hint, permissions=permissions, course_ids=key.course_ids)
    return key, secret


def revoke_key(work: Work, key_id: UUID) -> None:
    key = work.db.scalar(reachable_keys(work).filter_by(id=key_id))
    if key is None:
        raise NotFoundError("There is no such key.")
    work.db.delete(key)


def _check_within_rights(
    work: Work, permissions: list[Permission], course_ids: set[UUID] | None
) -> None:
    caller = work.caller
    for permission in permissions:
        for course_id in course_ids or ():
            work.reach(Course, course_id, permission)
        will_teach = caller.creates_courses and permission != Permission.ADMIN
        if not will_teach and not any(caller.may(permission, each) for each in caller.by_course):
            caller.require(permission)
