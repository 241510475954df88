"""The gateway's settings, each read from `ADSUM_<NAME>`."""

import os
from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr

from adsum.gateway.accounts.settings import AccountSettings
from adsum.gateway.mail.settings import MailSettings
from adsum.gateway.privacy.settings import PrivacySettings
from adsum.gateway.webhooks.settings import WebhookSettings


class GatewaySettings(AccountSettings, MailSettings, PrivacySettings, WebhookSettings):
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("adsum"))
    # Where browsers and LMSs reach this installation; links in emails start with it.
    # Unless it is set, the commands put the address that they serve here.
    public_url: str = "http://127.0.0.1:8000"
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    encryption_key: SecretStr | None = Field(None, min_length=32)
    inference_address: str = "127.0.0.1:50051"
    inference_token: SecretStr | None = None

    requests_a_minute: int = Field(60_000, ge=1)
    photos_at_once: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8) + 1, ge=1)
    photos_waiting: int = Field(128, ge=0)
