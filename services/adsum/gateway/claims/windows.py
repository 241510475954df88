"""When a session is open to a student's claim or dispute, and so shows them its photos."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from adsum.gateway.attendance.rules import ATTENDED
from adsum.gateway.attendance.tables import Record
from adsum.gateway.claims.tables import Claim, ClaimKind
from adsum.gateway.kit.database import now
from adsum.gateway.privacy.settings import PrivacySettings
from adsum.gateway.sessions.tables import ClassSession, State


class Window(NamedTuple):
    kind: ClaimKind
    until: datetime


def window(
    settings: PrivacySettings, session: ClassSession, record: Record | None, claims: Sequence[Claim]
) -> Window | None:
    """For a student who is on the session's register; `claims` are theirs in it."""
    if session.state == State.CANCELLED or (record and record.status in ATTENDED):
        return None
    if record and (since := record.absent_since):
        answered = any(
            claim.kind == ClaimKind.DISPUTE and claim.decided_at and claim.decided_at > since
            for claim in claims
        )
        if not answered and now() < (until := dispute_deadline(settings, since)):
            return Window(ClaimKind.DISPUTE, until)
    if session.claims_until and now() < session.claims_until:
        return Window(ClaimKind.CLAIM, session.claims_until)
    return None


def dispute_deadline(settings: PrivacySettings, absent_since: datetime) -> datetime:
    return absent_since + timedelta(days=settings.dispute_days)
