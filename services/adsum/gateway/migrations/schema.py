"""The schema as the features declare it. `make migration` runs this to draft the next step."""

import sys
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa
from alembic import command

from adsum.gateway import features
from adsum.gateway.kit.database import Table, UtcDateTime
from adsum.gateway.migrations.upgrade import alembic_config, upgrade


def metadata() -> sa.MetaData:
    features.modules("tables")
    return Table.metadata


def _plain_types(kind: str, item: object, _: object) -> str | Literal[False]:
    """A migration must not import application code, which will change after it is written."""
    if isinstance(item, UtcDateTime):
        return "sa.DateTime(timezone=True)"
    return f"sa.String({item.length})" if isinstance(item, sa.Enum) else False


COMPARISON: dict[str, Any] = {"render_item": _plain_types, "render_as_batch": True}

if __name__ == "__main__":
    engine = sa.create_engine("sqlite://")
    upgrade(engine)
    with engine.begin() as connection:
        number = len(list(Path(__file__).parent.glob("versions/*.py"))) + 1
        config = alembic_config(connection)
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
