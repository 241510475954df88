from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Table


class StoredReply(Table):
    __tablename__ = "stored_replies"

    # Keyed digests: of the caller with their key, and of the request.
    id: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    status: Mapped[int]
    media_type: Mapped[str | None]
    sealed_body: Mapped[bytes]
    expires_at: Mapped[datetime] = mapped_column(index=True)
