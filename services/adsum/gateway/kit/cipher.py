"""Encryption at rest: AES-256-GCM, under keys derived from the installation's secret.

A sealed value is a header (format, key id), a tag of its place, a nonce and the ciphertext. It
describes itself, so rotation finds it in any `Mapped[bytes]` column, with nothing declared.
"""

import hashlib
import hmac
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_FORMAT = b"\x01"
HEADER_BYTES = 9
_PLACE_BYTES = 16
_NONCE_BYTES = 12


class Cipher:
    """Seals under the first secret, and opens what any of them sealed."""

    def __init__(self, secret: str, *other_secrets: str) -> None:
        self._secret = secret
        self._keys = {
            _header(each): AESGCM(_derive(each, "encryption")) for each in (secret, *other_secrets)
        }
        self.header, *self.other_headers = self._keys
        self.key_ids = [header.hex() for header in self._keys]

    def key_for(self, purpose: str) -> bytes:
        """Changes when the secret is rotated, so it suits only what is short-lived."""
        return _derive(self._secret, purpose)

    def seal(self, data: bytes, place: str) -> bytes:
        """`place` names where the data belongs; moved anywhere else, it will not open."""
        return self._seal(data, _tag(place))

    def open(self, sealed: bytes, place: str) -> bytes:
        return self._open(sealed, _tag(place))

    def needs_resealing(self, value: bytes) -> bool:
        return value[:HEADER_BYTES] in self.other_headers

    def reseal(self, sealed: bytes) -> bytes:
        """The same data for the same place, under the first secret."""
        tag = sealed[HEADER_BYTES : HEADER_BYTES + _PLACE_BYTES]
        return self._seal(self._open(sealed, tag), tag)

    def _seal(self, data: bytes, tag: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return b"".join(
            [self.header, tag, nonce, self._keys[self.header].encrypt(nonce, data, tag)]
        )

    def _open(self, sealed: bytes, tag: bytes) -> bytes:
        key = self._keys.get(sealed[:HEADER_BYTES])
        if key is None:
            raise InvalidTag("This was sealed under a key that is not among those given.")
        body = memoryview(sealed)[HEADER_BYTES + _PLACE_BYTES :]
        return key.decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], tag)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _derive(secret: str, purpose: str) -> bytes:
    return hmac.digest(secret.encode(), purpose.encode(), "sha256")


def _header(secret: str) -> bytes:
    return (_FORMAT + _derive(secret, "identity"))[:HEADER_BYTES]


def _tag(place: str) -> bytes:
    return hashlib.sha256(place.encode()).digest()[:_PLACE_BYTES]
