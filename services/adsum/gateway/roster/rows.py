"""A roster on its way in, from a file or from an LMS."""

from dataclasses import dataclass, field
from typing import Annotated, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator

from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.fields import Email, Name, StudentId
from adsum.gateway.roster.schemas import Remark

AliasValue = Annotated[str, StringConstraints(max_length=255, pattern=r"^[^\x00-\x1f\x7f]+$")]


class Row(BaseModel):
    """One student. What is None or empty is not known, and leaves what is stored as it is."""

    student_id: StudentId | None = None
    name: Name | None = None
    email: Email | None = None
    sections: frozenset[Name] = frozenset()
    # By the system that gave them, the most lasting first.
    aliases: dict[str, AliasValue] = Field(default_factory=dict)
    line: int = 0

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if not (self.student_id or self.aliases or self.email):
            raise ValueError("it has no id")
        return self

    @property
    def key(self) -> str:
        """The `student_id` of a new student."""
        if self.student_id:
            return self.student_id
        if self.aliases:
            return provisional_id(*next(iter(self.aliases.items())))
        return provisional_id("", self.email or "")


def provisional_id(system: str, value: str) -> str:
    """Stands in until the institution's own id is known. With no system, `value` is an email."""
    kind, _, instance = system.partition(":")
    plain = f"{kind}-{value}" if kind else value.lower()
    if instance or len(plain) > 100:
        return f"{kind or 'email'}-{digest(f'{system} {value}'.encode())[:12]}"
    return plain


@dataclass
class Roster:
    rows: list[Row] = field(default_factory=list)
    skipped: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    format: str | None = None
    headers: list[str] = field(default_factory=list)
    # The header of the column that each field was read from.
    columns: dict[str, str] = field(default_factory=dict)
    # The ids on rows that could not be read. Replacing the roster does not drop these students.
    unread: set[str] = field(default_factory=set)
    # It lists only what has changed, so it cannot replace a roster.
    partial: bool = False
    # Off where users type their own address and an alias signs them in, as under LTI.
    match_emails: bool = False
