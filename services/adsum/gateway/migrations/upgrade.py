"""Brings a database to this release's schema."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from adsum.errors import AdsumError

_LOCK = int.from_bytes(b"adsum")


def upgrade(engine: sa.Engine) -> None:
    """All in one transaction and under one lock, so a second gateway waits its turn."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise AdsumError(f"A newer release of Adsum wrote this database. {error}") from error


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
