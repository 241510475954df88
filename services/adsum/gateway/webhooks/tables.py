from datetime import datetime
from enum import StrEnum
from uuid import UUID

from sqlalchemy import JSON, BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from adsum.gateway.feed.tables import Event, EventType
from adsum.gateway.kit.database import Created, Id, Serial, Table, belongs_to
from adsum.gateway.webhooks.turns import TakesTurns


class DeliveryState(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


class Webhook(TakesTurns):
    __tablename__ = "webhooks"

    url: Mapped[str]
    description: Mapped[str]
    course_id: Mapped[UUID | None] = belongs_to("courses")
    types: Mapped[list[EventType]] = mapped_column(JSON)
    enabled: Mapped[bool]
    created_at: Mapped[Created]
    sealed_secret: Mapped[bytes]
    sealed_old_secret: Mapped[bytes | None]
    old_secret_until: Mapped[datetime | None]
    # Attempts in a row that found the receiver down.
    failures: Mapped[int] = mapped_column(default=0)


class Attempt(Table):
    __tablename__ = "webhook_attempts"

    id: Mapped[Serial]
    delivery_id: Mapped[UUID] = belongs_to("webhook_deliveries")
    attempted_at: Mapped[Created]
    status: Mapped[int | None]
    problem: Mapped[str | None]


class Delivery(Table):
    """It keeps no copy of the body, so a deleted student's id is not left behind here."""

    __tablename__ = "webhook_deliveries"
    __table_args__ = (
        Index(None, "webhook_id", "position", unique=True),
        Index(None, "webhook_id", "next_attempt_at", "position"),
    )

    id: Mapped[Id]
    webhook_id: Mapped[UUID] = belongs_to("webhooks", index=False)
    position: Mapped[int] = mapped_column(BigInteger, ForeignKey("events.position"))
    state: Mapped[DeliveryState]
    queued_at: Mapped[datetime] = mapped_column(index=True)
    # Null unless pending.
    next_attempt_at: Mapped[datetime | None]
    # Since it was last queued.
    tries: Mapped[int]

    event: Mapped[Event] = relationship(lazy="selectin")
    attempts: Mapped[list[Attempt]] = relationship(
        lazy="selectin", order_by=Attempt.id, viewonly=True
    )
