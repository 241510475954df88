"""Accounts for people whom an OpenID provider or an LMS vouches for."""

from dataclasses import dataclass

from sqlalchemy import select

from adsum.gateway.accounts.addresses import folded
from adsum.gateway.accounts.service import account_of_mailbox
from adsum.gateway.accounts.tables import Account, ExternalIdentity
from adsum.gateway.audit.log import record
from adsum.gateway.audit.tables import Kind
from adsum.gateway.kit.work import Work


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    name: str = ""


def account_for(work: Work, identity: Identity) -> Account:
    """Finds or makes one. It has no address: an LMS's users can often type their own."""
    if account := _linked(work, identity):
        return account
    return _link(work, identity, work.add(Account(name=identity.name or "Unnamed")))


def known_account(work: Work, identity: Identity, verified_email: str | None) -> Account | None:
    """The address counts only the first time, and a reissued address inherits nothing."""
    if account := _linked(work, identity):
        return account
    account = account_of_mailbox(work, folded(verified_email)) if verified_email else None
    if account is None:
        return None
    taken = select(ExternalIdentity).filter_by(account_id=account.id, issuer=identity.issuer)
    return None if work.db.scalar(taken) else _link(work, identity, account)


def set_student(work: Work, account: Account, student_pk: int | None) -> None:
    """Only for an id that the institution's own system vouches for."""
    if account.student_pk != student_pk:
        record(work, Kind.ACCESS, "set_student", student_pk, account_id=account.id)
    account.student_pk, account.student_by_email = student_pk, False


def _linked(work: Work, identity: Identity) -> Account | None:
    link = work.db.get(ExternalIdentity, (identity.issuer, identity.subject))
    return work.db.get(Account, link.account_id) if link else None


def _link(work: Work, identity: Identity, account: Account) -> Account:
    work.add(
        ExternalIdentity(issuer=identity.issuer, subject=identity.subject, account_id=account.id)
    )
    record(work, Kind.ACCESS, "link_identity", account_id=account.id, issuer=identity.issuer)
    return account
