"""Ties a launch to the browser that began it.

That browser keeps a secret, and the launch's nonce is the secret's digest. So a launch that is
copied to another browser is of no use there, and a login stores nothing on the server.
"""

import secrets
from typing import NamedTuple, Self
from uuid import UUID

from fastapi import Response

from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.problems import ForbiddenError
from adsum.gateway.lti.tokens import AGAIN, LONGEST_LIFE


class State(NamedTuple):
    platform_id: UUID
    nonce: str

    @classmethod
    def new(cls, platform_id: UUID) -> tuple[Self, str]:
        secret = secrets.token_urlsafe(32)
        return cls(platform_id, digest(secret.encode())), secret

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            return cls(UUID(text[:32]), text[32:])
        except ValueError as error:
            raise ForbiddenError(f"This launch did not begin here. {AGAIN}") from error

    @property
    def text(self) -> str:
        return f"{self.platform_id.hex}{self.nonce}"

    @property
    def key(self) -> str:
        """Where the secret is kept. Each launch has its own place, so that tabs do not clash."""
        return f"adsum_lti_{self.nonce[:16]}"

    def check(self, secret: str) -> None:
        if digest(secret.encode()) != self.nonce:
            raise ForbiddenError(f"This launch began in another browser, or has ended. {AGAIN}")


def keep_in_cookie(response: Response, state: State, secret: str, secure: bool) -> None:
    # The launch is a POST from the LMS's site, which a Lax cookie would not go with.
    response.set_cookie(
        state.key,
        secret,
        max_age=int(LONGEST_LIFE.total_seconds()),
        secure=secure,
        path="/lti/launch",
        httponly=True,
        samesite="none" if secure else None,
    )
