from enum import StrEnum
from typing import Any
from uuid import UUID

from sqlalchemy import JSON, BigInteger, select
from sqlalchemy.orm import Mapped, column_property, mapped_column

from adsum.gateway.accounts.tables import Account
from adsum.gateway.kit.database import Created, Serial, Table
from adsum.gateway.students.tables import Student


class Kind(StrEnum):
    SIGN_IN = "sign_in"
    # Accounts, roles and keys.
    ACCESS = "access"
    CONSENT = "consent"
    FACE_DATA = "face_data"
    EXPORT = "export"
    DELETION = "deletion"
    CHANGE = "change"


class AuditEvent(Table):
    """Triggers make it append-only. It names a student by number only, so erasure holds."""

    __tablename__ = "audit_events"

    id: Mapped[Serial]
    at: Mapped[Created] = mapped_column(index=True)
    kind: Mapped[Kind]
    action: Mapped[str]
    actor: Mapped[str]
    account_id: Mapped[UUID | None] = mapped_column(index=True)
    student_pk: Mapped[int | None] = mapped_column(BigInteger, index=True)
    details: Mapped[dict[str, Any]] = mapped_column(JSON)

    email: Mapped[str | None] = column_property(
        select(Account.email).where(Account.id == account_id).scalar_subquery()
    )
    student_id: Mapped[str | None] = column_property(
        select(Student.student_id).where(Student.id == student_pk).scalar_subquery()
    )
