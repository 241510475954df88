"""The encryption key and the admin key: from the settings, or made on first start."""

import secrets
from collections.abc import Callable

from sqlalchemy import orm

from adsum.errors import AdsumError
from adsum.gateway.kit.cipher import Cipher, digest
from adsum.gateway.kit.database import insert_new
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.system.tables import Fact

KEY_FILE = "encryption.key"
_KEY_ID, _ADMIN_KEY = "encryption_key_id", "admin_key_digest"


def open_cipher(db: orm.Session, settings: GatewaySettings) -> Cipher:
    """Stops on a missing or wrong key, before anything is written that the right one can't read."""
    path = settings.data_dir / KEY_FILE
    if not settings.encryption_key and not path.exists():
        if db.get(Fact, _KEY_ID):
            raise AdsumError(
                "This database holds encrypted data, but its key is missing. Set "
                f"ADSUM_ENCRYPTION_KEY, or restore {path}."
            )
        path.touch(mode=0o600)
        path.write_text(secrets.token_urlsafe(32))
    given = settings.encryption_key
    cipher = Cipher(given.get_secret_value() if given else path.read_text().strip())
    if _first_written(db, _KEY_ID, cipher.header.hex()) != cipher.header.hex():
        source = "ADSUM_ENCRYPTION_KEY" if given else path
        raise AdsumError(f"{source} is not the key that this database was encrypted with.")
    return cipher


def admin_key_digest(
    db: orm.Session, settings: GatewaySettings, announce: Callable[[str], object]
) -> str:
    if settings.admin_key:
        return digest(settings.admin_key.get_secret_value().encode())
    key = f"adsum_{secrets.token_urlsafe(32)}"
    stored = _first_written(db, _ADMIN_KEY, digest(key.encode()))
    if stored == digest(key.encode()):
        announce(f"Admin key, shown only this once: {key}")
    return stored


def _first_written(db: orm.Session, name: str, value: str) -> str:
    insert_new(db, Fact, [{"name": name, "value": value}])
    return db.get_one(Fact, name).value
