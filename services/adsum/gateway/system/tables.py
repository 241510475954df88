from sqlalchemy.orm import Mapped, mapped_column

from adsum.gateway.kit.database import Table


class Fact(Table):
    """Something that every replica must agree on."""

    __tablename__ = "installation"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
