"""Runs the gateway in this process."""

import logging
import os
import socket
import threading
from contextlib import ExitStack
from typing import Any

import typer
import uvicorn

from adsum.cli.child import exit_on_sigterm
from adsum.errors import AdsumError
from adsum.gateway.app import create_app
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.startup import running
from adsum.gateway.system.gauges import serving_metrics

DRAIN_SECONDS = 20
# Longer than a proxy keeps an idle connection, or it would send on one that is being closed.
KEEP_ALIVE_SECONDS = 75

log = logging.getLogger(__name__)


def run_gateway(host: str, port: int, **overrides: Any) -> None:
    settings = GatewaySettings.read(**overrides)
    if "public_url" not in settings.model_fields_set:
        settings.public_url = _served_url(host, port)
    exit_on_sigterm()
    with ExitStack() as stack:
        listener = stack.enter_context(_listening(host, port))
        # Entered first, so that what it is given runs once everything else has closed.
        last = stack.enter_context(ExitStack())
        runtime = stack.enter_context(running(settings, typer.echo))
        if settings.metrics_port:
            stack.enter_context(
                serving_metrics(runtime, settings.metrics_host, settings.metrics_port)
            )
        config = uvicorn.Config(
            create_app(runtime),
            log_config=None,
            log_level="warning",
            # Paths hold students' ids.
            access_log=False,
            ws="none",
            server_header=False,
            forwarded_allow_ips=settings.trusted_proxies,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        log.info(
            "Adsum is at %s, with its records in the %s database %s and its photos in %s",
            settings.public_url,
            runtime.engine.dialect.name,
            runtime.engine.url.database,
            runtime.store,
        )
        last.callback(_leave_long_jobs_behind)
        uvicorn.Server(config).run([listener])


def _leave_long_jobs_behind() -> None:
    """Python would wait for their threads. Another gateway, or the next, runs them again."""
    timer = threading.Timer(5, os._exit, [0])
    timer.daemon = True
    timer.start()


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
