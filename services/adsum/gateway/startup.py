"""Opens everything that a gateway needs, and closes it again."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from sqlalchemy import orm
from sqlalchemy.exc import OperationalError

from adsum.errors import AdsumError
from adsum.gateway import features
from adsum.gateway.kit.database import connect
from adsum.gateway.kit.jobs import Jobs
from adsum.gateway.kit.networks import Networks
from adsum.gateway.kit.store import PhotoStore
from adsum.gateway.kit.work import Runtime
from adsum.gateway.migrations.upgrade import upgrade
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.system import keys
from adsum.gateway.templates.tasks import embed_stale_templates

Announce = Callable[[str], object]


@contextmanager
def running(settings: GatewaySettings, announce: Announce) -> Iterator[Runtime]:
    """An open gateway that also works through its job queue."""
    with opened(settings, announce) as runtime:
        runtime.jobs.start(runtime)
        try:
            with runtime.work() as work:
                runtime.jobs.enqueue(work, embed_stale_templates)
            yield runtime
        finally:
            runtime.jobs.stop()


@contextmanager
def opened(settings: GatewaySettings, announce: Announce) -> Iterator[Runtime]:
    """`announce` shows the operator what must be seen once and not logged."""
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise AdsumError(f"Cannot use {settings.data_dir} for data: {error.strerror}.") from error
    features.modules("tables")
    features.modules("tasks")
    with ExitStack() as stack:
        engine = connect(settings)
        stack.callback(engine.dispose)
        try:
            upgrade(engine)
        except OperationalError as error:
            raise AdsumError(f"Cannot open the database: {error.orig}") from error
        with orm.Session(engine) as db, db.begin():
            cipher = keys.open_cipher(db, settings)
            admin_key_digest = keys.admin_key_digest(db, settings, announce)
        networks = Networks(settings.inference_address, settings.inference_token)
        stack.callback(networks.close)
        store = PhotoStore(settings.data_dir / "photos", cipher)
        runtime = Runtime(settings, engine, cipher, store, networks, Jobs(engine), admin_key_digest)
        with runtime.threads:
            yield runtime
