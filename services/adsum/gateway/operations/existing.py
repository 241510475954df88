"""Opens an installation that is already there. A mistyped setting must not start an empty one."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import orm
from sqlalchemy.exc import DatabaseError

from adsum.errors import AdsumError
from adsum.gateway import features
from adsum.gateway.kit.database import SQLITE_FILE, connect, unusable
from adsum.gateway.kit.work import Runtime
from adsum.gateway.migrations.upgrade import is_installed, require_current
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.startup import opened


class NotInstalledError(AdsumError):
    def __init__(self, place: object) -> None:
        super().__init__(
            f"There is no installation in {place}. Give the --data-dir and ADSUM_DATABASE_URL "
            "that the gateway has, or start a gateway to make one."
        )


@contextmanager
def existing_database(settings: GatewaySettings) -> Iterator[orm.Session]:
    if not settings.database_url and not (settings.data_dir / SQLITE_FILE).is_file():
        raise NotInstalledError(settings.data_dir)
    features.modules("tables")
    engine = connect(settings)
    try:
        with orm.Session(engine) as db:
            if not is_installed(db.connection()):
                raise NotInstalledError(f"the database {engine.url.database}")
            require_current(db.connection())
            yield db
    except DatabaseError as error:
        raise unusable(error) from error
    finally:
        engine.dispose()


@contextmanager
def existing(settings: GatewaySettings) -> Iterator[Runtime]:
    with existing_database(settings) as db:
        db.rollback()
        with opened(settings) as runtime:
            yield runtime
