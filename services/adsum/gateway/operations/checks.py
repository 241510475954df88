"""What `adsum doctor` asks of the gateway's side. Each check says what it found, or raises."""

import secrets
import shutil
from urllib.parse import urlsplit
from uuid import uuid4

from cryptography.exceptions import InvalidTag

from adsum.errors import AdsumError
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.mail.delivery import mail_folder, try_server
from adsum.gateway.operations.existing import existing_database
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.startup import open_store
from adsum.gateway.system import facts, keys
from adsum.gateway.system.files import files_in_use
from adsum.gateway.system.replicas import live_replicas
from adsum.gateway.system.tables import Fact

LOW_DISK_BYTES = 2**30


class AdviceError(AdsumError):
    """It works, but probably not as the operator wants."""


def database(settings: GatewaySettings) -> str:
    with existing_database(settings) as db:
        dialect = db.connection().dialect
        release = ".".join(map(str, dialect.server_version_info or ()))
        return f"{dialect.name} {release}; gateways running: {len(live_replicas(db))}"


def encryption_keys(settings: GatewaySettings) -> str:
    with existing_database(settings) as db:
        keys.checked_cipher(db, settings)
        if len(keys.keys_in_use(db)) > 1:
            raise AdviceError("A change of key is unfinished. Run `adsum rotate-key`.")
    return f"the key in {keys.key_source(settings)} fits"


def store(settings: GatewaySettings) -> str:
    with existing_database(settings) as db:
        cipher, store_id = keys.checked_cipher(db, settings), db.get_one(Fact, facts.STORE_ID).value
        wanted = files_in_use(db)
        db.rollback()
        probe, data = uuid4(), secrets.token_bytes(64)
        try:
            files = open_store(settings, store_id, cipher)
            files.put(probe, data)
            files.get(probe)
            listed = files.listing().keys()
            files.remove(probe)
        except (UnavailableError, InvalidTag) as error:
            mend = (
                "Check that the bucket exists, and ADSUM_S3_ENDPOINT and its keys."
                if settings.s3_bucket
                else f"Check that {settings.data_dir} is mounted, has room, and is this user's."
            )
            raise AdsumError(f"{str(error).removesuffix(' Try again.')} {mend}") from error
        if probe not in listed:
            raise AdsumError(
                f"{files} takes a file but does not list it, so none would be swept. Check that "
                "ADSUM_S3_ENDPOINT does not hold the bucket's name."
            )
        # Some may have been deleted, with their rows, since the rows were read.
        missing = (wanted - listed) & files_in_use(db)
    if missing:
        raise AdsumError(
            f"{len(missing)} of {len(wanted)} files are missing from {files}. Give every gateway "
            "the same store, or restore a backup."
        )
    if not settings.s3_bucket and shutil.disk_usage(settings.data_dir).free < LOW_DISK_BYTES:
        raise AdviceError(f"Under 1 GB is free in {settings.data_dir}. Make room.")
    return f"{files} takes writes; files in use: {len(wanted)}"


def mail(settings: GatewaySettings) -> str:
    if not settings.smtp_host:
        folder = mail_folder(settings)
        raise AdviceError(f"Email is written to {folder}. Set ADSUM_SMTP_HOST to send it.")
    try:
        try_server(settings)
    except OSError as error:
        raise AdsumError(
            f"{settings.smtp_host}: {error}. Check ADSUM_SMTP_HOST, _PORT, _SECURITY, _USER and "
            "_PASSWORD."
        ) from error
    return f"{settings.smtp_host} lets us in; no email was sent"


def public_url(settings: GatewaySettings) -> str:
    if urlsplit(settings.public_url).scheme != "https":
        raise AdviceError(
            "Phones need HTTPS. Put a TLS proxy in front, and set ADSUM_PUBLIC_URL to its address."
        )
    return settings.public_url
