"""Two gateways, two inference replicas, Postgres and an S3 store, and the ways to break them.

A part that was killed is started again, as Docker or Kubernetes would. Nothing else is mended.
"""

import os
import resource
import secrets
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import httpx
import psutil
import psycopg

from tests.faults.relay import Relay
from tests.support.installations import Installation
from tests.support.postgres import find_postgres
from tests.support.processes import ADSUM, environment, free_port
from tests.support.seaweed import Seaweed

MEMORY_CAP = 2 * 2**30
# For a part to start or stop, on a machine that may be busy.
PATIENCE_SECONDS = 300


class Part:
    def __init__(self, log, command, port, **options):
        self.log, self.port, self.process = log, port, None
        self._command, self._options = list(map(str, command)), options

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)

    def kill(self):
        if self.process and self.process.poll() is None:
            # Stopped first, so that it starts no child after they are listed.
            self.process.send_signal(signal.SIGSTOP)
            children = psutil.Process(self.process.pid).children(recursive=True)
            for process in (self.process, *children):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()
            psutil.wait_procs(children, timeout=1)

    def stop(self, how):
        self.process.send_signal(how)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(PATIENCE_SECONDS)
        # Makes one that hangs write its threads' stacks to its log.
        self.process.send_signal(signal.SIGABRT)
        assert self.process.wait() == 0, f"{self.log.stem} did not stop cleanly"


class Gateway(Part):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        super().start()
        resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


class Cluster:
    def __init__(self, folder):
        self._client = httpx.Client(trust_env=False)
        self.postgres = _postgres(folder)
        self.database_url = f"postgresql://adsum@127.0.0.1:{self.postgres.port}/postgres"
        (folder / "s3").mkdir()
        self.store = Seaweed(shutil.which("weed"), folder / "s3")
        self.relay = Relay(self.store.port)
        ports = [free_port(), free_port()]
        self.installation = Installation(
            folder / "data",
            database_url=self.database_url,
            encryption_key=secrets.token_hex(),
            inference_address="ipv4:" + ",".join(f"127.0.0.1:{port}" for port in ports),
            inference_token=secrets.token_hex(),
            **self.store.settings | {"s3_endpoint": f"http://127.0.0.1:{self.relay.server_port}"},
        )
        env = environment(ADSUM_DEVICE="cpu", **self.installation.environment)
        env |= {"no_proxy": "*", "PYTHONFAULTHANDLER": "1"}

        def part(kind, name, port):
            return kind(
                folder / f"{name}-{port}.log", [*ADSUM, name, "--port", port], port, env=env
            )

        self.inference = [part(Part, "inference", port) for port in ports]
        self.gateways = [part(Gateway, "gateway", free_port()) for _ in range(2)]

    def query(self, statement, *values):
        with psycopg.connect(self.database_url) as connection:
            return connection.execute(statement, values).fetchall()

    def wait_for_postgres(self):
        _wait(self.postgres, lambda: self.query("SELECT 1"))

    def wait_until_ready(self):
        self.wait_for_postgres()
        _wait(self.store, self.store.takes_writes)
        for part in self.inference:
            _wait(part, partial(_listens, part.port))
        for gateway in self.gateways:
            _wait(gateway, partial(self._is_ready, gateway))

    def _is_ready(self, gateway):
        return self._client.get(f"{gateway.url}/readyz").is_success


def _wait(part, is_ready):
    """Fails if the part has ended by itself, or does not recover."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while part.process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, httpx.TransportError, psycopg.OperationalError):
            if is_ready():
                return
        time.sleep(0.3)
    raise AssertionError(f"Not ready: {part.process.args}")


def _listens(port):
    with socket.create_connection(("127.0.0.1", port)):
        return True


def _postgres(folder):
    programs, port, home = find_postgres(), free_port(), folder / "postgres"
    home.mkdir()
    # Postgres refuses to run as root.
    options = {"user": "nobody" if os.geteuid() == 0 else None, "cwd": home}
    if options["user"]:
        folder.chmod(0o711)
        shutil.chown(home, "nobody")
    initdb = [programs / "initdb", "-D", home, "-U", "adsum", "-A", "trust", "-E", "UTF8"]
    subprocess.run([*initdb, "--no-locale"], check=True, stdout=subprocess.DEVNULL, **options)
    command = [programs / "postgres", "-D", home, "-p", port, "-h", "127.0.0.1", "-k", ""]
    return Part(folder / "postgres.log", command, port, **options)


@contextmanager
def running_cluster(folder):
    cluster = Cluster(folder)
    with ExitStack() as stack:
        stack.callback(cluster.relay.shutdown)
        for part in (cluster.postgres, cluster.store, *cluster.inference, *cluster.gateways):
            part.start()
            stack.callback(part.kill)
            cluster.wait_for_postgres()
        cluster.wait_until_ready()
        yield cluster


def _killed(*parts):
    for part in parts:
        part.kill()
    yield
    for part in parts:
        part.start()


def _stopped(part, how):
    part.stop(how)
    yield
    part.start()


def _relaying(cluster, state):
    cluster.relay.state = state
    yield
    cluster.relay.state = "well"


@contextmanager
def kill_a_gateway(cluster, rng):
    yield from _killed(rng.choice(cluster.gateways))


@contextmanager
def kill_both_gateways(cluster, rng):
    yield from _killed(*cluster.gateways)


@contextmanager
def kill_an_inference_replica(cluster, rng):
    yield from _killed(rng.choice(cluster.inference))


@contextmanager
def kill_all_inference(cluster, rng):
    yield from _killed(*cluster.inference)


@contextmanager
def kill_postgres(cluster, rng):
    yield from _killed(cluster.postgres)


@contextmanager
def kill_the_store(cluster, rng):
    yield from _killed(cluster.store)


@contextmanager
def drain_a_gateway(cluster, rng):
    yield from _stopped(rng.choice(cluster.gateways), signal.SIGTERM)


@contextmanager
def restart_postgres(cluster, rng):
    yield from _stopped(cluster.postgres, signal.SIGINT)


@contextmanager
def cut_off_the_store(cluster, rng):
    yield from _relaying(cluster, rng.choice(["away", "mute"]))


@contextmanager
def fill_the_store(cluster, rng):
    yield from _relaying(cluster, "full")


FAULTS = [
    kill_a_gateway,
    kill_both_gateways,
    kill_an_inference_replica,
    kill_all_inference,
    kill_postgres,
    kill_the_store,
    drain_a_gateway,
    restart_postgres,
    cut_off_the_store,
    fill_the_store,
]
