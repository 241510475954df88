from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Created, Table


class Notice(Table):
    """What students are told before they consent. A version is never changed."""

    __tablename__ = "notices"

    version: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    text: Mapped[str]
    # Consent that was given to an earlier version stopped counting when this one came.
    needs_new_consent: Mapped[bool]
    published_by: Mapped[str]
    published_at: Mapped[Created]
