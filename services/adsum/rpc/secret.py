"""The shared secret with which a gateway proves itself to the inference service."""

import hashlib

from pydantic import SecretStr

Metadata = tuple[tuple[str, str], ...]

HEADER = "authorization"


def credentials(token: SecretStr | None) -> Metadata:
    """Hashed, so that a token may hold any text: gRPC's headers take printable ASCII alone."""
    if token is None:
        return ()
    return ((HEADER, f"Bearer {hashlib.sha256(token.get_secret_value().encode()).hexdigest()}"),)
