from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import Field

from adsum.gateway.audit.tables import Kind
from adsum.gateway.kit.fields import Reply


class AuditEventReply(Reply):
    id: int
    at: datetime
    kind: Kind
    action: str = Field(description="For a request, its operation's id in this document.")
    actor: str = Field(description="Who did it, as they were known then.")
    account_id: UUID | None = Field(description="Their account, or that of the key's owner.")
    email: str | None = Field(description="That account's address now.")
    student_id: str | None = Field(description="The student concerned; null once erased.")
    details: dict[str, Any]
