"""Runs the `adsum` command as a user would."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx

ADSUM = [sys.executable, "-m", "adsum"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(**settings):
    """This process's own, less any setting that points at a real installation."""
    kept = ("ADSUM_CACHE_DIR", "ADSUM_DETECTOR_DIR")
    own = {k: v for k, v in os.environ.items() if k in kept or not k.startswith("ADSUM_")}
    return own | {name: str(value) for name, value in settings.items()}


def run_adsum(*arguments, **settings):
    command = [*ADSUM, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), capture_output=True, text=True, timeout=300
    )


@contextmanager
def started(*arguments, program=ADSUM, output=None, **settings):
    command = [*program, *map(str, arguments)]
    process = subprocess.Popen(command, env=environment(**settings), stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


def wait_until(condition, seconds=90):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


def wait_until_ready(url, process=None):
    def is_ready():
        assert process is None or process.poll() is None, "the server ended"
        with suppress(httpx.TransportError):
            return client.get(f"{url}/readyz").status_code == 200

    with httpx.Client(trust_env=False) as client:
        wait_until(is_ready)
