"""Encryption at rest: AES-256-GCM, under keys derived from the installation's one secret."""

import hashlib
import hmac
import os

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_FORMAT = b"\x01"
_NONCE_BYTES = 12


class Cipher:
    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()
        self._aes = AESGCM(self.key_for("encryption"))
        # Written before each ciphertext, so that it is always known which key sealed it.
        self.key_id = self.key_for("identity")[:4]

    def key_for(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, purpose.encode(), "sha256")

    def seal(self, data: bytes, place: str) -> bytes:
        """`place` names where the data belongs; moved anywhere else, it will not open."""
        nonce = os.urandom(_NONCE_BYTES)
        return b"".join(
            [_FORMAT, self.key_id, nonce, self._aes.encrypt(nonce, data, place.encode())]
        )

    def open(self, sealed: bytes, place: str) -> bytes:
        body = memoryview(sealed)[len(_FORMAT) + len(self.key_id) :]
        return self._aes.decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], place.encode())


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
