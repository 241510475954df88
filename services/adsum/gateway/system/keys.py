"""The encryption keys and the admin key: from the settings, or made on first start."""

import secrets
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import orm, select

from adsum.errors import AdsumError
from adsum.gateway.kit.cipher import Cipher, digest
from adsum.gateway.kit.database import take_turn
from adsum.gateway.kit.store import write_durably
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.system import facts
from adsum.gateway.system.replicas import live_replicas
from adsum.gateway.system.tables import Fact

KEY_FILE = "encryption.key"


def held_keys(settings: GatewaySettings) -> list[str]:
    """The one to seal under comes first. Empty when there is none yet."""
    if settings.encryption_key:
        own = [settings.encryption_key.get_secret_value()]
    else:
        path = settings.data_dir / KEY_FILE
        own = read_key_file(path) if path.exists() else []
    others = settings.other_encryption_keys
    listed = others.get_secret_value().split(",") if own and others else []
    return own + [key.strip() for key in listed if key.strip()]


def key_source(settings: GatewaySettings) -> str:
    return "ADSUM_ENCRYPTION_KEY" if settings.encryption_key else str(settings.data_dir / KEY_FILE)


def read_key_file(path: Path) -> list[str]:
    try:
        return path.read_text(errors="replace").split()
    except OSError as error:
        raise AdsumError(f"Cannot read {path}: {error.strerror}.") from error


def add_key_to_file(settings: GatewaySettings) -> None:
    """The new key goes first. The earlier ones stay, as they open earlier backups."""
    path = settings.data_dir / KEY_FILE
    keys = [secrets.token_urlsafe(32), *(read_key_file(path) if path.exists() else [])]
    write_durably(path, "".join(f"{key}\n" for key in keys).encode())


def keys_in_use(db: orm.Session) -> set[str]:
    return set(db.scalars(select(Fact.value).where(Fact.name.startswith(facts.KEY_IN_USE))))


def checked_cipher(db: orm.Session, settings: GatewaySettings) -> Cipher:
    """Refuses a missing or wrong key, and changes nothing."""
    path, keys = settings.data_dir / KEY_FILE, held_keys(settings)
    if not keys:
        raise AdsumError(
            "This database holds encrypted data, but its key is missing. Set "
            f"ADSUM_ENCRYPTION_KEY, or restore {path}."
        )
    cipher = Cipher(*keys)
    if not keys_in_use(db) <= set(cipher.key_ids):
        raise AdsumError(
            f"{key_source(settings)} is not the key that this database was encrypted with. To "
            "change keys, keep the earlier one in ADSUM_OTHER_ENCRYPTION_KEYS until "
            "`adsum rotate-key` has finished."
        )
    return cipher


def open_cipher(db: orm.Session, settings: GatewaySettings) -> Cipher:
    """Stops before anything is written that the right key, or another replica, could not read."""
    take_turn(db.connection())
    if not keys_in_use(db) and not held_keys(settings):
        add_key_to_file(settings)
    cipher = checked_cipher(db, settings)
    own = cipher.key_ids[0]
    if any(own not in replica.keys for replica in live_replicas(db)):
        raise AdsumError(
            "A running gateway lacks this encryption key, and could not read what it seals. Stop "
            "that gateway, or first restart it with this key in ADSUM_OTHER_ENCRYPTION_KEYS."
        )
    facts.first_written(db, facts.KEY_IN_USE + own, own)
    return cipher


def admin_key_digest(
    db: orm.Session, settings: GatewaySettings, announce: Callable[[str], object]
) -> str:
    if settings.admin_key:
        return digest(settings.admin_key.get_secret_value().encode())
    key = f"adsum_{secrets.token_urlsafe(32)}"
    stored = facts.first_written(db, facts.ADMIN_KEY, digest(key.encode()))
    if stored == digest(key.encode()):
        announce(f"Admin key, shown only this once: {key}")
    return stored
