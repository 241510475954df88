"""Installations of a test's own, beside the gateway that the tests share."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from adsum.gateway.app import create_app
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.startup import opened
from tests.support.api import ADMIN_KEY, Api
from tests.support.processes import free_port, started, wait_until_ready


class Installation:
    def __init__(self, folder, **settings):
        self.folder = folder
        self.values = {"data_dir": folder, "admin_key": ADMIN_KEY} | settings

    def but(self, **changes):
        return Installation(self.folder, **self.values | changes)

    @property
    def settings(self):
        return GatewaySettings.read(**self.values)

    @property
    def environment(self):
        return {f"ADSUM_{name.upper()}": value for name, value in self.values.items() if value}

    @contextmanager
    def served(self):
        """In this process, which is quick, but runs no jobs. Gives a client with `.runtime`."""
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            opened(self.settings, lambda _: None) as runtime,
            Api(f"http://127.0.0.1:{listener.getsockname()[1]}") as api,
        ):
            runtime.jobs.create_tables()
            server = uvicorn.Server(uvicorn.Config(create_app(runtime), log_config=None, ws="none"))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            api.runtime = runtime
            try:
                yield api
            finally:
                server.should_exit = True
                thread.join()

    @contextmanager
    def process(self, command="gateway", wait=True, **options):
        """Gives the process, with `.url` and `.log`."""
        port = free_port()
        log = self.folder.with_name(f"{self.folder.name}-{port}.log")
        with (
            log.open("w") as output,
            started(command, "--port", port, output=output, **options, **self.environment) as run,
        ):
            run.url, run.log = f"http://127.0.0.1:{port}", log
            if wait:
                wait_until_ready(run.url, run)
            yield run
