"""Access and refresh tokens. Each names a sign-in, so ending that ends them."""

from base64 import urlsafe_b64encode
from uuid import UUID

from cryptography.fernet import Fernet, InvalidToken

from adsum.gateway.accounts.tables import SignIn
from adsum.gateway.kit.cipher import Cipher

ACCESS_SECONDS = 15 * 60


def sealer(cipher: Cipher, purpose: str) -> Fernet:
    return Fernet(urlsafe_b64encode(cipher.key_for(purpose)))


def unsealed(cipher: Cipher, purpose: str, token: str, seconds: int | None = None) -> bytes | None:
    """None if the token is forged, older than `seconds`, or made for another purpose."""
    try:
        return sealer(cipher, purpose).decrypt(token.encode(errors="replace"), seconds)
    except InvalidToken:
        return None


def access_token(cipher: Cipher, sign_in: SignIn) -> str:
    return sealer(cipher, "access token").encrypt(sign_in.id.bytes).decode()


def read_access_token(cipher: Cipher, token: str) -> UUID | None:
    content = unsealed(cipher, "access token", token, ACCESS_SECONDS)
    return UUID(bytes=content) if content else None


def refresh_token(cipher: Cipher, sign_in: SignIn) -> str:
    content = sign_in.id.bytes + sign_in.generation.to_bytes(4)
    return sealer(cipher, "refresh token").encrypt(content).decode()


def read_refresh_token(cipher: Cipher, token: str) -> tuple[UUID, int] | None:
    """Its sign-in and its generation."""
    content = unsealed(cipher, "refresh token", token)
    return (UUID(bytes=content[:16]), int.from_bytes(content[16:])) if content else None
