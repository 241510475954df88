"""The inference service's settings, each read from `ADSUM_<NAME>`."""

import os
from pathlib import Path

from pydantic import Field, SecretStr

from adsum.inference.packs import DEFAULT
from adsum.inference.sessions import Device
from adsum.settings import Settings


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class InferenceSettings(Settings):
    model: str = DEFAULT
    device: Device = "auto"
    detector_dir: Path | None = None
    # What callers must present. Without one, the service listens on loopback alone.
    inference_token: SecretStr | None = None
    threads: int = Field(default_factory=_cores, ge=1)
