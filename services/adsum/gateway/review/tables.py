from typing import Any
from uuid import UUID

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Created, Serial, Table, belongs_to


class Step(Table):
    """One correction that its maker can still undo."""

    __tablename__ = "steps"

    id: Mapped[Serial]
    session_id: Mapped[UUID] = belongs_to("sessions")
    made_by: Mapped[str]
    action: Mapped[str]
    # A `review.steps.Difference`.
    difference: Mapped[dict[str, Any]] = mapped_column(JSON)
    created_at: Mapped[Created]
