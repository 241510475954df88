"""Opens everything that a gateway needs, and closes it again."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from uuid import uuid4

from sqlalchemy import orm
from sqlalchemy.exc import DatabaseError

from adsum.errors import AdsumError
from adsum.gateway import features
from adsum.gateway.accounts.welcome import welcome
from adsum.gateway.kit.cipher import Cipher
from adsum.gateway.kit.database import connect, unusable
from adsum.gateway.kit.jobs import Jobs
from adsum.gateway.kit.networks import Networks
from adsum.gateway.kit.store import FolderStore, PhotoStore
from adsum.gateway.kit.work import Runtime
from adsum.gateway.migrations.upgrade import upgrade
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.system import facts, keys
from adsum.gateway.system.replicas import heartbeat
from adsum.gateway.templates.tasks import embed_stale_templates

Announce = Callable[[str], object]


@contextmanager
def running(settings: GatewaySettings, announce: Announce) -> Iterator[Runtime]:
    """An open gateway that also works through its job queue."""
    with opened(settings, announce) as runtime, ExitStack() as stack:
        runtime.jobs.create_tables()
        stack.enter_context(heartbeat(runtime))
        runtime.jobs.start(runtime)
        try:
            with runtime.work() as work:
                runtime.jobs.enqueue(work, embed_stale_templates)
            welcome(runtime, announce)
            yield runtime
        finally:
            runtime.jobs.stop()


@contextmanager
def opened(settings: GatewaySettings, announce: Announce | None = None) -> Iterator[Runtime]:
    """`announce` shows the operator what must be seen once and not logged.

    Without it no admin key is made, and none is accepted.
    """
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
        except DatabaseError as error:
            raise unusable(error) from error
        with orm.Session(engine) as db, db.begin():
            cipher = keys.open_cipher(db, settings)
            facts.first_written(db, facts.ORIGIN, uuid4().hex)
            store = open_store(
                settings, facts.first_written(db, facts.STORE_ID, uuid4().hex), cipher
            )
            admin_key_digest = keys.admin_key_digest(db, settings, announce) if announce else ""
        networks = Networks(settings.inference_address, settings.inference_token)
        stack.callback(networks.close)
        runtime = Runtime(settings, engine, cipher, store, networks, Jobs(engine), admin_key_digest)
        with runtime.threads:
            yield runtime


def open_store(settings: GatewaySettings, store_id: str, cipher: Cipher) -> PhotoStore:
    if not settings.s3_bucket:
        return FolderStore(settings.data_dir / "photos" / store_id, cipher)
    from adsum.gateway.kit.bucket import BucketStore

    return BucketStore(settings, f"photos/{store_id}", cipher)
