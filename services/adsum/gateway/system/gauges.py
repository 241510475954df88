"""The state of the installation, read when Prometheus asks, on a port apart from the API's."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import REGISTRY, start_http_server
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.exc import OperationalError

from adsum.errors import AdsumError
from adsum.gateway.kit.database import now
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.kit.work import Runtime
from adsum.gateway.photos.tables import Photo, PhotoState
from adsum.gateway.system.replicas import live_replicas


class Gauges(Collector):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def describe(self) -> list[Gauge]:
        """Without this, registering would ask the database and inference."""
        return []

    def collect(self) -> Iterator[Gauge]:
        up = Gauge("adsum_up", "Whether this gateway reaches a part.", labels=["part"])
        for part, read in (("database", self._database), ("inference", self._inference)):
            try:
                yield from read()
                up.add_metric([part], 1)
            except OperationalError, UnavailableError:
                up.add_metric([part], 0)
        yield up

    def _database(self) -> Iterator[Gauge]:
        with self._runtime.work() as work:
            yield Gauge("adsum_gateways", "Gateways that are alive.", len(live_replicas(work.db)))
            pending = select(func.count(), func.min(Photo.created_at))
            count, oldest = work.db.execute(pending.where(Photo.state == PhotoState.PENDING)).one()
        yield Gauge("adsum_pending_photos", "Class photos that wait for inference.", count)
        waited = (now() - oldest).total_seconds() if oldest else 0
        yield Gauge("adsum_oldest_pending_photo_seconds", "How long the first has waited.", waited)
        jobs = Gauge("adsum_jobs", "Jobs that have not finished.", labels=["state"])
        for state, count in self._runtime.jobs.depth().items():
            jobs.add_metric([state], count)
        yield jobs

    def _inference(self) -> Iterator[Gauge]:
        model = self._runtime.networks.model(deadline=2)
        info = Gauge("adsum_model_info", "The model in use.", labels=["model", "provider"])
        info.add_metric([model.id, model.provider], 1)
        yield info


@contextmanager
def serving_metrics(runtime: Runtime, host: str, port: int) -> Iterator[None]:
    try:
        server, _ = start_http_server(port, host)
    except OSError as error:
        raise AdsumError(f"Cannot serve metrics on {host}:{port}: {error.strerror}.") from error
    REGISTRY.register(gauges := Gauges(runtime))
    try:
        yield
    finally:
        REGISTRY.unregister(gauges)
        server.shutdown()
        server.server_close()
