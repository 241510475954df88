from datetime import datetime

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Table


class Fact(Table):
    """Something that every replica must agree on."""

    __tablename__ = "installation"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Replica(Table):
    """A gateway that is running, or was until lately."""

    __tablename__ = "replicas"

    id: Mapped[str] = mapped_column(primary_key=True)
    alive_until: Mapped[datetime]
    # The ids of the encryption keys that it holds. It seals under the first.
    keys: Mapped[list[str]] = mapped_column(JSON)
