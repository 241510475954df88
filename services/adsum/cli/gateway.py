"""Runs the gateway in this process."""

import logging
import socket
from typing import Any

import typer
import uvicorn

from adsum.cli.child import exit_on_sigterm
from adsum.errors import AdsumError
from adsum.gateway.app import create_app
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.startup import running

DRAIN_SECONDS = 20

log = logging.getLogger(__name__)


def run_gateway(host: str, port: int, **overrides: Any) -> None:
    settings = GatewaySettings.read(**overrides)
    if "public_url" not in settings.model_fields_set:
        settings.public_url = _served_url(host, port)
    exit_on_sigterm()
    with _listening(host, port) as listener, running(settings, typer.echo) as runtime:
        config = uvicorn.Config(
            create_app(runtime),
            log_level="warning",
            # Paths hold students' ids.
            access_log=False,
            ws="none",
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        log.info("Adsum is at http://%s:%d, with its data in %s", host, port, settings.data_dir)
        uvicorn.Server(config).run([listener])


def _served_url(host: str, port: int) -> str:
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _listening(host: str, port: int) -> socket.socket:
    """Bound first, so that a port in use stops the start before any key is made."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise AdsumError(f"Cannot listen on {host}:{port}: {error.strerror}.") from error
