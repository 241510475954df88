"""Copies every feature's tables between two databases, of either kind."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from psycopg.errors import DeadlockDetected
from sqlalchemy.exc import OperationalError
from tqdm import tqdm

from adsum.gateway.migrations.schema import metadata
from adsum.gateway.migrations.upgrade import upgrade

_ROWS_AT_ONCE = 1000
_SQLITE_SEQUENCES = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


@contextmanager
def sqlite_file(path: Path) -> Iterator[sa.Connection]:
    """Made if it is not there, and brought to this release's schema."""
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), hide_parameters=True)
    try:
        upgrade(engine)
        with engine.begin() as connection:
            yield connection
    finally:
        engine.dispose()


@contextmanager
def frozen_view(engine: sa.Engine) -> Iterator[sa.Connection]:
    """Sees every table as it was at one instant, and holds up no writer."""
    with engine.connect() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def copy_tables(
    source: sa.Connection,
    target: sa.Connection,
    tables: list[sa.Table],
    convert: Callable[[bytes], bytes] = lambda value: value,
) -> None:
    """`convert` is applied to every binary value."""
    for table in tqdm(tables, "Tables", leave=False, disable=None):
        rows = sa.select(table).execution_options(yield_per=_ROWS_AT_ONCE)
        for some in source.execute(rows).mappings().partitions():
            converted = [
                {name: convert(v) if isinstance(v, bytes) else v for name, v in row.items()}
                for row in some
            ]
            target.execute(table.insert(), converted)
        if isinstance(getattr(table.autoincrement_column, "type", None), sa.Integer):
            last = max(_last_number(source, table), _last_number(target, table))
            _number_after(target, table, last)


def hold_everything(connection: sa.Connection) -> None:
    """Waits for the requests in hand, and makes the others wait until the transaction ends."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return
    names = ", ".join(_quoted(connection, table.name) for table in metadata().sorted_tables)
    while True:
        try:
            with connection.begin_nested():
                connection.exec_driver_sql(f"LOCK TABLE {names}")
            return
        except OperationalError as error:
            if not isinstance(error.orig, DeadlockDetected):
                raise


def empty_tables(connection: sa.Connection, tables: list[sa.Table]) -> None:
    """Even the append-only logs, whose triggers are set aside for the moment."""
    if connection.dialect.name == "sqlite":
        found = connection.exec_driver_sql(
            "SELECT name, sql FROM sqlite_master WHERE type='trigger'"
        )
        switches = [(f"DROP TRIGGER {_quoted(connection, name)}", sql) for name, sql in found]
    else:
        altered = (f"ALTER TABLE {_quoted(connection, table.name)}" for table in tables)
        switches = [(f"{a} DISABLE TRIGGER USER", f"{a} ENABLE TRIGGER USER") for a in altered]
    for off, _ in switches:
        connection.exec_driver_sql(off)
    for table in reversed(tables):
        connection.execute(table.delete())
    for _, on in switches:
        connection.exec_driver_sql(on)


def _last_number(connection: sa.Connection, table: sa.Table) -> int:
    """The highest ever given, since the logs still speak of students who were deleted."""
    given: sa.Select[int]
    if connection.dialect.name == "sqlite":
        given = sa.select(_SQLITE_SEQUENCES.c.seq).filter_by(name=table.name)
    else:
        given = sa.select(sa.func.pg_sequence_last_value(_sequence(table)))
    kept = sa.select(sa.func.max(*table.primary_key))
    return max(connection.scalar(given) or 0, connection.scalar(kept) or 0)


def _number_after(connection: sa.Connection, table: sa.Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        connection.execute(_SQLITE_SEQUENCES.delete().filter_by(name=table.name))
        connection.execute(_SQLITE_SEQUENCES.insert().values(name=table.name, seq=last))
    elif last:
        connection.execute(sa.select(sa.func.setval(_sequence(table), last)))


def _sequence(table: sa.Table) -> sa.Function[str]:
    (key,) = table.primary_key
    return sa.func.pg_get_serial_sequence(table.name, key.name)


def _quoted(connection: sa.Connection, name: str) -> str:
    return connection.dialect.identifier_preparer.quote(name)
