"""The gateway's settings, each read from `ADSUM_<NAME>`."""

import os
import re
from ipaddress import ip_network
from pathlib import Path

import platformdirs
from pydantic import Field, HttpUrl, SecretStr, ValidationInfo, field_validator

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
    # Separated by commas. They open what was sealed before a change of key.
    other_encryption_keys: SecretStr | None = None
    inference_address: str = "127.0.0.1:50051"
    inference_token: SecretStr | None = None

    s3_bucket: str | None = Field(None, pattern=r"^[\w.-]+$")
    s3_endpoint: HttpUrl | None = None
    s3_region: str | None = None
    s3_access_key: str | None = None
    s3_secret_key: SecretStr | None = None

    # Whose X-Forwarded-For and X-Forwarded-Proto are believed.
    trusted_proxies: str = "127.0.0.1,::1"
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=1, le=65535)
    replica_timeout_seconds: float = Field(30, ge=3)

    upload_stall_seconds: float = Field(60, gt=0)
    requests_a_minute: int = Field(60_000, ge=1)
    photos_at_once: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8) + 1, ge=1)
    photos_waiting: int = Field(128, ge=0)

    @field_validator("data_dir")
    @classmethod
    def _from_home(cls, path: Path) -> Path:
        # No shell expands it in a unit file, an env file or `--data-dir=~/adsum`.
        return path.expanduser()

    @field_validator("encryption_key")
    @classmethod
    def _can_be_listed(cls, key: SecretStr | None) -> SecretStr | None:
        # These part the keys in a list or a key file, so such a key could never be changed.
        if key and re.search(r"[,\s]", key.get_secret_value()):
            raise ValueError("it must be one key, without commas or spaces")
        return key

    @field_validator("s3_endpoint", "s3_access_key")
    @classmethod
    def _set_with_the_bucket(cls, value: object, info: ValidationInfo) -> object:
        # The photos would go to the data folder, which may end with its container.
        if value and "s3_bucket" in info.data and not info.data["s3_bucket"]:
            raise ValueError("it needs ADSUM_S3_BUCKET")
        return value

    @field_validator("public_url")
    @classmethod
    def _is_a_site(cls, url: str) -> str:
        parsed = HttpUrl(url)
        if parsed.path != "/" or parsed.query or parsed.fragment:
            raise ValueError("it must have no path, as in https://attendance.example.edu")
        return str(parsed).rstrip("/")

    @field_validator("trusted_proxies")
    @classmethod
    def _are_addresses(cls, listed: str) -> str:
        # The server would take a host's name in silence, and then trust nobody.
        try:
            for each in listed.split(",") if listed != "*" else []:
                ip_network(each.strip())
        except ValueError:
            raise ValueError("list addresses or networks, as in 10.4.0.0/16,::1") from None
        return listed
