"""Passwords, hashed with Argon2id."""

import secrets
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

# OWASP's parameters: 19 MiB and two passes.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def hashed(password: str) -> str:
    return _hasher.hash(_as_typed_anywhere(password))


def matches(password: str, password_hash: str | None) -> bool:
    """Takes as long without a hash, so that the time tells nobody who has an account."""
    try:
        return _hasher.verify(password_hash or _nobodys_hash(), _as_typed_anywhere(password))
    except VerifyMismatchError:
        return False


@cache
def _nobodys_hash() -> str:
    return hashed(secrets.token_urlsafe())


def _as_typed_anywhere(password: str) -> str:
    # Keyboards differ in whether an accented letter is one character or two.
    return unicodedata.normalize("NFKC", password)
