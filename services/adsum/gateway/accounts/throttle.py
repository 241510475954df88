"""Limits on guessing. They count the same whether or not an address has an account."""

from collections.abc import AsyncIterator

from fastapi import Depends, Request
from limits import RateLimitItemPerHour, RateLimitItemPerMinute

from adsum.gateway.kit.routing import limits_of

# A full hall signs in together from behind one address.
PER_CLIENT = RateLimitItemPerMinute(1200)
PASSWORDS_PER_CLIENT = RateLimitItemPerMinute(300)
GUESSES = RateLimitItemPerMinute(10, 15)
# Higher, so that one stranger cannot lock the owner out.
GUESSES_FROM_ANYWHERE = RateLimitItemPerHour(100)
# A link outlives this window, so one who is held back always has a live link in their mailbox.
LINKS = RateLimitItemPerMinute(5, 15)


def client_of(request: Request) -> str:
    return request.client.host if request.client else "unknown"


def count_guess(request: Request, target: str) -> None:
    limits_of(request).count(f"guess {target} {client_of(request)}", GUESSES)
    limits_of(request).count(f"guess {target}", GUESSES_FROM_ANYWHERE)


def forgive_guesses(request: Request, target: str) -> None:
    limits_of(request).forget(f"guess {target} {client_of(request)}", GUESSES)
    limits_of(request).forget(f"guess {target}", GUESSES_FROM_ANYWHERE)


def count_link(request: Request, email: str) -> None:
    limits_of(request).count(f"link {email}", LINKS)


async def _count_client(request: Request) -> None:
    limits_of(request).count(f"client {client_of(request)}", PER_CLIENT)


async def _count_passwords(request: Request) -> None:
    limits_of(request).count(f"passwords {client_of(request)}", PASSWORDS_PER_CLIENT)


async def _password_turn(request: Request) -> AsyncIterator[None]:
    async with limits_of(request).password_turns:
        yield


# For a route's `dependencies`.
CLIENT_LIMIT = Depends(_count_client)
PASSWORD_LIMIT = Depends(_count_passwords)
PASSWORD_TURN = Depends(_password_turn, scope="function")
