"""Brings a database to this release's schema."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError

from adsum.errors import AdsumError
from adsum.gateway.kit.database import take_turn


def upgrade(engine: sa.Engine) -> None:
    """All in one transaction and under one lock, so a second gateway waits its turn."""
    with engine.begin() as connection:
        take_turn(connection)
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise AdsumError(f"A newer release of Adsum wrote this database. {error}") from error


def is_installed(connection: sa.Connection) -> bool:
    return MigrationContext.configure(connection).get_current_revision() is not None


def require_current(connection: sa.Connection) -> None:
    """For the commands that must neither start an installation nor upgrade one."""
    found = MigrationContext.configure(connection).get_current_revision()
    wanted = ScriptDirectory.from_config(alembic_config(connection)).get_current_head()
    if found != wanted:
        raise AdsumError(
            f"The database has schema {found}, and this release uses {wanted}. Use the release "
            "that last served it, or start a newer gateway, which upgrades it."
        )


def alembic_config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
