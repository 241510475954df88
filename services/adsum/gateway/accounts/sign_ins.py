"""Starts, refreshes and ends sign-ins. A refusal is None, so that its audit entry commits."""

import hashlib
from base64 import urlsafe_b64encode
from dataclasses import replace
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, select

from adsum.gateway.accounts import passwords, tokens
from adsum.gateway.accounts.callers import account_caller
from adsum.gateway.accounts.letters import mail_link
from adsum.gateway.accounts.service import account_of_mailbox, find_account
from adsum.gateway.accounts.students import link_student, students_at
from adsum.gateway.accounts.tables import Account, SignIn, SignInCode
from adsum.gateway.audit.log import record
from adsum.gateway.audit.tables import Kind
from adsum.gateway.kit.access import Caller
from adsum.gateway.kit.cipher import digest
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.work import Work

# A reply gets lost, or two tabs refresh together: the token before the newest works this long.
REFRESH_GRACE = timedelta(minutes=1)
# The LMS is asked again at the next launch whether they still belong.
LMS_SIGN_IN = timedelta(hours=12)
STRANGER = Caller("anonymous")


def by_password(work: Work, email: str, password: str, client: str) -> SignIn | None:
    account = find_account(work, email)
    password_hash = account.password_hash if account else None
    if passwords.matches(password, password_hash) and account:
        # A change of password during the check must not leave this sign-in standing.
        work.lock(account)
        if account.password_hash == password_hash:
            return _start(work, account, "password", client)
    refuse(work, account, "password", client)
    return None


def by_code(work: Work, code: str, verifier: str | None, client: str) -> SignIn | None:
    spend = delete(SignInCode).filter_by(digest=digest(code.encode())).returning(SignInCode)
    spent = work.db.scalar(spend)
    account = None
    if spent and spent.expires_at > now() and spent.challenge == _challenge_of(verifier):
        account = (
            account_of_mailbox(work, spent.email)
            if spent.email
            else work.db.get(Account, spent.account_id)
        )
    if spent and account:
        return _start(work, account, spent.method, client)
    # Nobody can guess a code, so logging each try would only let a stranger fill the log.
    if spent:
        refuse(work, None, spent.method, client)
    return None


def offer_link(work: Work, email: str, next: str | None) -> None:
    account = find_account(work, email)
    if not account.disabled if account else students_at(work, email):
        mail_link(work, email, next)


def refresh(work: Work, token: str, client: str) -> SignIn | None:
    claim = tokens.read_refresh_token(work.runtime.cipher, token)
    if not claim or not (found := lock_all(work.db, SignIn, SignIn.id == claim[0])):
        return None
    sign_in, generation = found[0], claim[1]
    account = work.db.get_one(Account, sign_in.account_id)
    if account.disabled or sign_in.expires_at <= now():
        return None
    if generation == sign_in.generation:
        sign_in.generation, sign_in.refreshed_at = generation + 1, now()
        link_student(work, account)
    elif generation != sign_in.generation - 1 or sign_in.refreshed_at < now() - REFRESH_GRACE:
        # Two parties hold this sign-in's tokens, and there is no telling which is the thief.
        work.db.delete(sign_in)
        _record(work, account, "refresh_token_reused", client=client)
        return None
    return sign_in


def sign_out(work: Work, token: str) -> None:
    claim = tokens.read_refresh_token(work.runtime.cipher, token)
    if claim and (sign_in := work.db.scalar(select(SignIn).filter_by(id=claim[0]))):
        work.db.execute(delete(SignIn).filter_by(id=sign_in.id))
        _record(work, work.db.get_one(Account, sign_in.account_id), "sign_out")


def refuse(work: Work, account: Account | None, method: str, client: str) -> None:
    """What was typed is not logged: people put passwords in the wrong box."""
    details = {"account_id": account.id if account else None, "method": method, "client": client}
    record(replace(work, caller=STRANGER), Kind.SIGN_IN, "sign_in_refused", None, **details)


def _start(work: Work, account: Account, method: str, client: str) -> SignIn | None:
    if account.disabled:
        refuse(work, account, method, client)
        return None
    link_student(work, account)
    account.signed_in_at = now()
    usual = timedelta(days=work.runtime.settings.sign_in_days)
    expires_at = now() + (LMS_SIGN_IN if method == "lti" else usual)
    sign_in = work.add(SignIn(account_id=account.id, method=method, expires_at=expires_at))
    _record(work, account, "sign_in", method=method, client=client)
    return sign_in


def _record(work: Work, account: Account, action: str, **details: Any) -> None:
    caller = account_caller(work, account.id) or STRANGER
    record(replace(work, caller=caller), Kind.SIGN_IN, action, caller.student_pk, **details)


def _challenge_of(verifier: str | None) -> str | None:
    if verifier is None:
        return None
    return urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
