from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import JSON, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from adsum.gateway.kit.database import Created, Id, Table, belongs_to
from adsum.gateway.webhooks.turns import TakesTurns

# These answers are about one student. Any other failure would meet the rest too.
REFUSALS = (400, 403, 404, 409, 422)


class Platform(Table):
    """One registration with an LMS. Its id follows from `issuer` and `client_id`."""

    __tablename__ = "lti_platforms"

    id: Mapped[Id]
    name: Mapped[str]
    issuer: Mapped[str]
    client_id: Mapped[str]
    deployment_ids: Mapped[list[str]] = mapped_column(JSON)
    authorization_url: Mapped[str]
    token_url: Mapped[str]
    token_audience: Mapped[str | None]
    jwks_url: Mapped[str]
    origins: Mapped[list[str]] = mapped_column(JSON)
    timezone: Mapped[str]
    trust_student_ids: Mapped[bool]
    enabled: Mapped[bool]
    created_at: Mapped[Created]

    @property
    def system(self) -> str:
        """The name under which its users' ids are kept, as aliases and as identities."""
        return f"lti:{self.id}"


class Link(TakesTurns):
    """Ties a course to its counterpart in an LMS."""

    __tablename__ = "lti_links"
    __table_args__ = (UniqueConstraint("platform_id", "deployment_id", "context_id"),)

    course_id: Mapped[UUID] = belongs_to("courses", index=False, unique=True)
    platform_id: Mapped[UUID] = belongs_to("lti_platforms", index=False)
    deployment_id: Mapped[str]
    context_id: Mapped[str]
    title: Mapped[str]
    launched_at: Mapped[Created]

    sync_roster: Mapped[bool] = mapped_column(default=True)
    members_url: Mapped[str | None]
    roster_due: Mapped[bool] = mapped_column(default=False)
    roster_synced_at: Mapped[datetime | None]
    roster_problem: Mapped[str | None]

    send_grades: Mapped[bool] = mapped_column(default=True)
    grade_scopes: Mapped[list[str]] = mapped_column(JSON, default=list)
    line_items_url: Mapped[str | None]
    line_item_url: Mapped[str | None]
    grades_due: Mapped[bool] = mapped_column(default=False)
    grades_sent_at: Mapped[datetime | None]
    grades_problem: Mapped[str | None]

    # Turns in a row that could not reach the LMS.
    failures: Mapped[int] = mapped_column(default=0)

    platform: Mapped[Platform] = relationship(lazy="selectin")


class SentGrade(Table):
    """What the LMS last said to a student's grade."""

    __tablename__ = "lti_grades"

    link_id: Mapped[UUID] = belongs_to("lti_links", primary_key=True, index=False)
    student_pk: Mapped[int] = belongs_to("students", primary_key=True)
    user_id: Mapped[str]
    grade: Mapped[float | None]
    sent_at: Mapped[datetime]
    # The HTTP status. Null if none came: the LMS may then have this grade or the one before.
    answer: Mapped[int | None]

    @property
    def refused(self) -> bool:
        return self.answer in REFUSALS


class UsedNonce(Table):
    __tablename__ = "lti_nonces"

    nonce: Mapped[str] = mapped_column(primary_key=True)
    used_at: Mapped[Created] = mapped_column(index=True)


class ToolKey(Table):
    __tablename__ = "lti_keys"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    public: Mapped[dict[str, Any]] = mapped_column(JSON)
    sealed_private: Mapped[bytes]
