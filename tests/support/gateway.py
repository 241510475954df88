"""A real gateway, served over loopback from this process."""

import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

import uvicorn
from fastapi import FastAPI

from adsum.gateway.app import create_app
from adsum.gateway.kit.work import Runtime
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.startup import running
from tests.support.api import ADMIN_KEY
from tests.support.processes import wait_until_ready


@dataclass
class Gateway:
    url: str
    runtime: Runtime
    app: FastAPI
    announced: list[str] = field(default_factory=list)


@contextmanager
def running_gateway(**settings):
    """The job queue allows one of these at a time in a process."""
    announced = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        settings = {"admin_key": ADMIN_KEY, "public_url": url} | settings
        with running(GatewaySettings(**settings), announced.append) as runtime:
            app = create_app(runtime)
            server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                wait_until_ready(url)
                yield Gateway(url, runtime, app, announced)
            finally:
                server.should_exit = True
                thread.join()
