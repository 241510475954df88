"""Runs the inference service as a child of `adsum serve`."""

import logging
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from adsum.errors import AdsumError

log = logging.getLogger(__name__)


class _Child:
    def __init__(self, port: int, token: str) -> None:
        self._environment = os.environ | {"ADSUM_INFERENCE_TOKEN": token}
        self._command = [sys.executable, "-P", "-m", "adsum", "inference", "--port", str(port),
                         "--until-input-ends"]  # fmt: skip
        self._stopping = threading.Event()
        self._process = self._start()
        self.failed = False
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._process.terminate()
        self._process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        # The pipe closes however this process ends, so the child never outlives it. Its own
        # session keeps Ctrl-C from stopping it while the gateway still has photos in hand.
        return subprocess.Popen(
            self._command, stdin=subprocess.PIPE, env=self._environment, start_new_session=True
        )

    def _watch(self) -> None:
        while True:
            status = self._process.wait()
            if self._stopping.wait(0.5):
                return
            if status > 0:  # It refused to run, and has said why.
                self.failed = True
                signal.raise_signal(signal.SIGTERM)
                return
            log.warning("The inference service ended with status %d. Starting it again.", status)
            self._process = self._start()


@contextmanager
def inference_child() -> Iterator[tuple[str, str]]:
    """Gives the address at which it will listen, and the token that keeps other users out."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    exit_on_sigterm()
    token = secrets.token_urlsafe(32)
    child = _Child(port, token)
    try:
        yield f"127.0.0.1:{port}", token
    finally:
        child.stop()
        if child.failed:
            raise AdsumError("The inference service did not start.")


def exit_on_sigterm(status: int = 0) -> None:
    """Unwind the stack as Ctrl-C does, so that everything is closed in order."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(status))
