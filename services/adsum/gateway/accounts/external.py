"""Accounts for people whom an OpenID provider or an LMS vouches for."""

from dataclasses import dataclass

from sqlalchemy import delete, select

from adsum.gateway.accounts.addresses import folded
from adsum.gateway.accounts.callers import account_caller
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
    """The address counts only until they have an account; a reissued one inherits nothing."""
    linked = _linked(work, identity)
    if linked and not _is_vacant(work, linked):
        return linked
    account = account_of_mailbox(work, folded(verified_email)) if verified_email else None
    links = select(ExternalIdentity).filter_by(issuer=identity.issuer)
    if account is None or work.db.scalar(links.filter_by(account_id=account.id)):
        return linked
    stale = delete(ExternalIdentity).filter_by(issuer=identity.issuer, subject=identity.subject)
    work.db.execute(stale)
    return _link(work, identity, account)


def set_student(work: Work, account: Account, student_pk: int | None) -> None:
    """Only for an id that the institution's own system vouches for."""
    if account.student_pk != student_pk:
        record(work, Kind.ACCESS, "set_student", student_pk, account_id=account.id)
    account.student_pk, account.student_by_email = student_pk, False


def _linked(work: Work, identity: Identity) -> Account | None:
    link = work.db.get(ExternalIdentity, (identity.issuer, identity.subject))
    return work.db.get(Account, link.account_id) if link else None


def _is_vacant(work: Work, account: Account) -> bool:
    """It opens nothing, as a student's does once their address has been corrected."""
    caller = account_caller(work, account.id)
    return caller is not None and not (
        caller.student_pk or caller.by_course or caller.creates_courses
    )


def _link(work: Work, identity: Identity, account: Account) -> Account:
    work.add(
        ExternalIdentity(issuer=identity.issuer, subject=identity.subject, account_id=account.id)
    )
    record(work, Kind.ACCESS, "link_identity", account_id=account.id, issuer=identity.issuer)
    return account
