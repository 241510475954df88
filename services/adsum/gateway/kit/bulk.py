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
    # An array, so that the planner knows how many there are.
    array = sa.literal(list(values), postgresql.ARRAY(kind, dimensions=1))
    return column.in_(sa.select(sa.func.unnest(array)))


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
    arrays = [_column([row[name] for row in rows], columns[name].type) for name in names]
    db.execute(
        postgresql.insert(table).from_select(names, sa.select(*arrays)).on_conflict_do_nothing()
    )


def _column(values: list[Any], kind: sa.types.TypeEngine[Any]) -> sa.ColumnElement[Any]:
    # As JSON, because the driver is slow to write an array.
    listed = sa.cast(sa.literal(json.dumps(values, default=str)), sa.JSON)
    return sa.cast(sa.func.json_array_elements_text(listed), kind)
