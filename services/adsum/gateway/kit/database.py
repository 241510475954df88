"""SQLite and Postgres behind one set of tables, types and locks."""

import sqlite3
import uuid
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from enum import Enum as PythonEnum
from itertools import batched
from typing import Annotated, Any, ClassVar

import psycopg
import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql, sqlite

from adsum.errors import AdsumError
from adsum.gateway.settings import GatewaySettings

# Requests that may hold a connection at once. The pool has room for these and for jobs.
REQUEST_CONNECTIONS = 20

SQLITE_FILE = "adsum.sqlite3"

_PATIENCE = "busy_timeout=60000"
_TURN = int.from_bytes(b"adsum")
# A server that has vanished then fails a request in seconds, not after TCP's quarter of an hour.
_POSTGRES_TIMEOUTS = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "20000"}


class UtcDateTime(sa.TypeDecorator[datetime]):
    """SQLite keeps no offset and Postgres answers in the server's zone; this always gives UTC."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


class Table(orm.DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "pk": "%(table_name)s_pk",
            "fk": "%(table_name)s_%(column_0_name)s_fk",
            "uq": "%(table_name)s_%(column_0_N_name)s_uq",
            "ix": "%(table_name)s_%(column_0_N_name)s_ix",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UtcDateTime,
        PythonEnum: sa.Enum(
            PythonEnum,
            native_enum=False,
            length=20,
            values_callable=lambda members: [member.value for member in members],
        ),
    }


def now() -> datetime:
    return datetime.now(UTC)


Id = Annotated[uuid.UUID, orm.mapped_column(primary_key=True, default=uuid.uuid4)]
Created = Annotated[datetime, orm.mapped_column(default=now)]
# SQLite numbers rows only in a column declared INTEGER.
Serial = Annotated[
    int, orm.mapped_column(sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)
]


def belongs_to(table: str, on_delete: str = "CASCADE", **options: Any) -> orm.MappedColumn[Any]:
    options.setdefault("index", True)
    return orm.mapped_column(sa.ForeignKey(f"{table}.id", ondelete=on_delete), **options)


def connect(settings: GatewaySettings) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(settings.data_dir.resolve() / SQLITE_FILE))
    if settings.database_url:
        scheme, _, rest = settings.database_url.get_secret_value().partition("://")
        if scheme not in ("postgresql", "postgres", "postgresql+psycopg"):
            raise AdsumError("ADSUM_DATABASE_URL must start with postgresql://, or be unset.")
        try:
            url = sa.make_url(f"postgresql+psycopg://{rest}")
            # The rest of such a password would be looked up as a host, and quoted in the error.
            if "@" in f"{url.host}{url.database}":
                raise ValueError
        except ValueError, sa.exc.ArgumentError:
            raise AdsumError(
                "ADSUM_DATABASE_URL is not a valid URL. Percent-encode any @ : / in its password. "
                "Give several hosts as /DATABASE?host=ONE:5432&host=OTHER:5432."
            ) from None
        url = url.set(query={**_POSTGRES_TIMEOUTS, **url.query})
    engine = sa.create_engine(
        url,
        pool_size=10,
        max_overflow=REQUEST_CONNECTIONS + 10,
        pool_pre_ping=url.drivername != "sqlite",
        # An error's message must not carry students' data into the log.
        hide_parameters=True,
    )
    if url.drivername == "sqlite":
        sa.event.listen(engine, "connect", _configure_sqlite)
    else:
        # Ahead of SQLAlchemy's own first query, which fails on SQL_ASCII.
        sa.event.listen(engine, "connect", _require_utf8, insert=True)
    return engine


def unusable(error: sa.exc.DatabaseError) -> AdsumError:
    """For the operator, whom a traceback would not help."""
    if isinstance(error.orig, sqlite3.Error):
        mend = "Check that the data folder has room and is this user's, or restore a backup."
    elif isinstance(error.orig, psycopg.errors.InsufficientPrivilege):
        mend = "The role in ADSUM_DATABASE_URL must own it: ALTER DATABASE name OWNER TO role."
    else:
        mend = "Check that it is running, that it has room, and that ADSUM_DATABASE_URL is right."
    return AdsumError(f"Cannot use the database: {error.orig}\n{mend}")


def _require_utf8(connection: psycopg.Connection[Any], _: object) -> None:
    encoding = connection.info.parameter_status("server_encoding")
    if encoding != "UTF8":
        connection.close()
        raise AdsumError(
            f"The database's encoding is {encoding}, which cannot hold every name. Make one with "
            "`createdb --encoding UTF8 --template template0`."
        )


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # `secure_delete` overwrites erased face data instead of leaving it in free pages.
    for pragma in (_PATIENCE, "journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def empty_journal(engine: sa.Engine) -> None:
    """SQLite keeps erased rows in its file and its write-ahead log until the log is emptied.

    A long reader, such as a backup, prevents it. The hourly purge then tries again.
    """
    if engine.dialect.name != "sqlite":
        return
    with suppress(sa.exc.OperationalError), engine.connect() as connection:
        # Writers wait for as long as this does.
        connection.exec_driver_sql("PRAGMA busy_timeout=2000")
        try:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
        finally:
            connection.exec_driver_sql(f"PRAGMA {_PATIENCE}")


def take_turn(connection: sa.Connection) -> None:
    """As a transaction's first step, waits until no other process is setting the database up."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_TURN)))


def lock(db: orm.Session, row: Table) -> bool:
    """Hold a row until the transaction ends, and read it afresh. False if it is gone."""
    state = sa.inspect(row)
    db.flush()
    return bool(lock_all(db, type(row), state.mapper.primary_key[0] == state.identity[0]))  # type: ignore[index]


def lock_all[Item](
    db: orm.Session, table: type[Item], *where: sa.ColumnElement[bool]
) -> list[Item]:
    """Hold the matching rows, taken in key order so that two callers never deadlock."""
    key = orm.class_mapper(table).primary_key[0]
    if db.get_bind().dialect.name == "sqlite":
        # SQLite has one lock for writers, and any write takes it.
        db.execute(sa.update(key.table).where(sa.false()).values({key: key}))
    rows = sa.select(table).where(*where).order_by(key).with_for_update(key_share=True)
    return list(db.scalars(rows.execution_options(populate_existing=True)))


def insert_new(db: orm.Session, table: type[Table], rows: list[dict[str, Any]]) -> None:
    """Insert the rows, passing over any whose unique key is already there."""
    dialect = sqlite if db.get_bind().dialect.name == "sqlite" else postgresql
    if rows:
        db.execute(dialect.insert(table).on_conflict_do_nothing(), rows)


def in_batches[Item](items: Iterable[Item], size: int = 5000) -> Iterable[list[Item]]:
    """Both databases limit how many values one statement may bind."""
    return map(list, batched(items, size, strict=False))
