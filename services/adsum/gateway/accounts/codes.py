"""Links that sign in once.

The code is in the URL's fragment, which no server sees, and is spent by a POST. So a mail scanner
that fetches the link uses nothing up.
"""

import secrets
from datetime import timedelta
from urllib.parse import urlencode

from adsum.gateway.accounts.addresses import folded
from adsum.gateway.accounts.tables import Account, SignInCode
from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.database import now
from adsum.gateway.kit.work import Work
from adsum.gateway.settings import GatewaySettings

HANDOFF_LIFETIME = timedelta(minutes=2)


def emailed_link(
    work: Work, email: str, next: str | None = None, lifetime: timedelta = timedelta(days=3)
) -> str:
    """Signs in whoever owns this address when it is used. Send it to that address alone."""
    code = issue(work, SignInCode(email=folded(email), method="link"), lifetime)
    return sign_in_page(work.runtime.settings, code=code, next=next)


def account_link(work: Work, account: Account, method: str, lifetime: timedelta) -> str:
    code = issue(work, SignInCode(account_id=account.id, method=method), lifetime)
    return sign_in_page(work.runtime.settings, code=code)


def handoff_url(work: Work, account: Account, next: str | None = None, method: str = "lti") -> str:
    """Where to send a browser whose owner has just proved who they are. It needs no cookie."""
    code = issue(work, SignInCode(account_id=account.id, method=method), HANDOFF_LIFETIME)
    return sign_in_page(work.runtime.settings, code=code, next=next, go="1")


def issue(work: Work, row: SignInCode, lifetime: timedelta) -> str:
    code = secrets.token_urlsafe(32)
    row.digest, row.expires_at = digest(code.encode()), now() + lifetime
    work.add(row)
    return code


def sign_in_page(settings: GatewaySettings, **fields: str | None) -> str:
    query = urlencode({name: value for name, value in fields.items() if value}, safe="/")
    return f"{settings.public_url.rstrip('/')}/#/sign-in?{query}"
