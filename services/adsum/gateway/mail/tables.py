from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Created, Id, Table


class Letter(Table):
    """An email that waits to be sent. Its job carries only its id."""

    __tablename__ = "outbox"

    id: Mapped[Id]
    # The recipient, subject and text, sealed: the text may hold a link that signs in.
    content: Mapped[bytes]
    created_at: Mapped[Created]
    # Why the last try failed.
    problem: Mapped[str | None] = mapped_column(default=None)
