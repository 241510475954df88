"""Runs the inference service in this process."""

import logging
import sys
import threading

from adsum.cli.child import exit_on_sigterm
from adsum.inference.server import serving
from adsum.inference.settings import InferenceSettings

log = logging.getLogger(__name__)


def run_inference(host: str, port: int, until_input_ends: bool) -> None:
    exit_on_sigterm()
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    with serving(InferenceSettings.read(), address) as (engine, _):
        log.info("Inference runs %s on %s at %s", engine.manifest.name, engine.provider, address)
        if until_input_ends:
            sys.stdin.read()
        else:
            threading.Event().wait()
