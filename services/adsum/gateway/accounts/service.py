from uuid import UUID, uuid4

from sqlalchemy import delete, or_, select

from adsum.gateway.accounts import letters, passwords
from adsum.gateway.accounts.schemas import AccountCreate, AccountUpdate
from adsum.gateway.accounts.students import students_at
from adsum.gateway.accounts.tables import (
    Account,
    ApiKey,
    ExternalIdentity,
    Role,
    SignIn,
    SignInCode,
)
from adsum.gateway.audit.log import note
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.database import insert_new
from adsum.gateway.kit.problems import ConflictError, NotFoundError
from adsum.gateway.kit.work import Work


def find_account(work: Work, email: str) -> Account | None:
    return work.db.scalar(select(Account).filter_by(email=email))


def ensure_account(work: Work, email: str, name: str) -> Account:
    insert_new(work.db, Account, [{"id": uuid4(), "email": email, "name": name}])
    return work.db.scalars(select(Account).filter_by(email=email)).one()


def account_of_mailbox(work: Work, email: str) -> Account | None:
    """For one who has proved that they read it. A student on a roster gets an account now."""
    if account := find_account(work, email):
        return account
    students = students_at(work, email)
    if not students:
        return None
    return ensure_account(work, email, students[0].name if len(students) == 1 else email)


def reach_account(work: Work, account_id: UUID) -> Account:
    work.caller.require(Permission.ADMIN)
    account = work.db.get(Account, account_id)
    if account is None:
        raise NotFoundError("There is no such account.")
    return account


def create_account(work: Work, body: AccountCreate) -> Account:
    work.caller.require(Permission.ADMIN)
    _check_free(work, body.email)
    password_hash = passwords.hashed(body.password) if body.password else None
    account = work.add(
        Account(email=body.email, name=body.name, role=body.role, password_hash=password_hash)
    )
    if not body.password:
        letters.mail_invitation(work, body.email, "An Adsum account has been made for you.")
    note(work, account_id=account.id, role=account.role)
    return account


def update_account(work: Work, account: Account, body: AccountUpdate) -> None:
    if body.disabled or body.role not in (None, account.role):
        _check_not_own(work, account)
    readdressed = body.email not in (None, account.email)
    if readdressed:
        _check_free(work, body.email)
    if readdressed and account.email and account.id != work.caller.account_id:
        # Whoever held the old mailbox may have set these up.
        account.password_hash = None
        for table in (ExternalIdentity, ApiKey):
            work.db.execute(delete(table).filter_by(account_id=account.id))
    if readdressed or body.disabled:
        end_sign_ins(work, account, keep=work.caller.sign_in_id)
    body.apply_to(account, patch=True)
    note(work, role=account.role, email_changed=readdressed)


def delete_account(work: Work, account: Account) -> None:
    _check_not_own(work, account)
    end_sign_ins(work, account)
    work.db.delete(account)


def end_sign_ins(work: Work, account: Account, keep: UUID | None = None) -> None:
    """Unused links stop working too."""
    work.db.execute(delete(SignIn).filter_by(account_id=account.id).where(SignIn.id != keep))
    theirs = or_(SignInCode.account_id == account.id, SignInCode.email == (account.email or ""))
    work.db.execute(delete(SignInCode).where(theirs))


def _check_free(work: Work, email: str) -> None:
    if find_account(work, email):
        raise ConflictError(f"There is already an account for {email}.")


def _check_not_own(work: Work, account: Account) -> None:
    if account.id == work.caller.account_id and account.role == Role.ADMIN:
        raise ConflictError("You cannot take away your own access. Ask another admin.")
