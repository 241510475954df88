from datetime import datetime
from enum import StrEnum
from uuid import UUID

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column, relationship

from adsum.gateway.kit.database import Created, Id, Table, belongs_to


class Role(StrEnum):
    ADMIN = "admin"
    # May make courses.
    TEACHER = "teacher"
    # Has only what courses and rosters give them.
    MEMBER = "member"


class CourseRole(StrEnum):
    TEACHER = "teacher"
    ASSISTANT = "assistant"


class Account(Table):
    """A way in. A student may have two: one for their mailbox, and one for their LMS."""

    __tablename__ = "accounts"

    id: Mapped[Id]
    email: Mapped[str | None] = mapped_column(unique=True)
    name: Mapped[str]
    role: Mapped[Role] = mapped_column(default=Role.MEMBER)
    password_hash: Mapped[str | None]
    disabled: Mapped[bool] = mapped_column(default=False)
    student_pk: Mapped[int | None] = belongs_to("students", "SET NULL")
    # Then the account is that student only while the two have the same address.
    student_by_email: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]
    signed_in_at: Mapped[datetime | None]

    @property
    def has_password(self) -> bool:
        return self.password_hash is not None


class Staff(Table):
    __tablename__ = "staff"

    course_id: Mapped[UUID] = belongs_to("courses", primary_key=True, index=False)
    account_id: Mapped[UUID] = belongs_to("accounts", primary_key=True)
    role: Mapped[CourseRole]

    account: Mapped[Account] = relationship(lazy="joined", innerjoin=True)


class ExternalIdentity(Table):
    """Who someone is to an OpenID provider or an LMS."""

    __tablename__ = "external_identities"

    issuer: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[UUID] = belongs_to("accounts")


class SignIn(Table):
    """One device's time signed in. Its tokens die with it."""

    __tablename__ = "sign_ins"

    id: Mapped[Id]
    account_id: Mapped[UUID] = belongs_to("accounts")
    method: Mapped[str]
    # How often it was refreshed. A refresh token is good for one generation.
    generation: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[Created]
    refreshed_at: Mapped[Created]
    expires_at: Mapped[datetime]


class SignInCode(Table):
    """Signs in once: as an account, or as whoever reads a mailbox."""

    __tablename__ = "sign_in_codes"

    digest: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[UUID | None] = belongs_to("accounts")
    email: Mapped[str | None] = mapped_column(index=True)
    method: Mapped[str]
    # PKCE: the digest of a secret that only the app which asked for the code has.
    challenge: Mapped[str | None]
    expires_at: Mapped[datetime]


class ApiKey(Table):
    __tablename__ = "api_keys"

    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)
    # Its last characters, to know it by.
    hint: Mapped[str]
    name: Mapped[str]
    # Null for a key that the admin key made.
    account_id: Mapped[UUID | None] = belongs_to("accounts")
    permissions: Mapped[list[str]] = mapped_column(JSON)
    # Null for all of its owner's.
    course_ids: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None]
    used_at: Mapped[datetime | None]
