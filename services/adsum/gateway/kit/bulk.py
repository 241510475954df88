"""Statements over tens of thousands of values, each bound as one parameter a column."""

import json
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql, sqlite

from adsum.gateway.kit.database import Table


def among(
    db: orm.Session, column: sa.SQLColumnExpression[Any], values: Collection[str] | Collection[int]
) -> sa.ColumnElement[bool]:
    """`IN`, for any number of values."""
    if not values:
        return sa.false()
    if db.get_bind().dialect.name == "sqlite":
        listed = sa.func.json_each(json.dumps(list(values))).table_valued("value")
        return column.in_(sa.select(listed))
    kind = sa.Text if isinstance(next(iter(values)), str) else sa.BigInteger
    return column.in_(sa.select(_unnested(list(values), kind())))


def insert_many(db: orm.Session, table: type[Table], rows: Sequence[dict[str, Any]]) -> None:
    """As `insert_new`. The rows have the same keys, and may share one value of a default."""
    if not rows:
        return
    if db.get_bind().dialect.name == "sqlite":
        # Without the option, each change between null and a value would start a new statement.
        insert = sqlite.insert(table).execution_options(render_nulls=True)
        db.execute(insert.on_conflict_do_nothing(), rows)
        return
    names, columns = list(rows[0]), table.__table__.c
    arrays = [_unnested([row[name] for row in rows], columns[name].type) for name in names]
    db.execute(
        postgresql.insert(table).from_select(names, sa.select(*arrays)).on_conflict_do_nothing()
    )


def _unnested(values: list[Any], kind: sa.types.TypeEngine[Any]) -> sa.ColumnElement[Any]:
    return sa.func.unnest(sa.literal(values, postgresql.ARRAY(kind, dimensions=1)))
