"""The gateway's settings, each read from `ADSUM_<NAME>`."""

import os
from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr

from adsum.settings import Settings


class GatewaySettings(Settings):
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("adsum"))
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    encryption_key: SecretStr | None = Field(None, min_length=32)
    inference_address: str = "127.0.0.1:50051"

    requests_a_minute: int = Field(60_000, ge=1)
    photos_at_once: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8) + 1, ge=1)
    photos_waiting: int = Field(128, ge=0)
