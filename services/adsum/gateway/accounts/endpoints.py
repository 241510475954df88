from datetime import timedelta
from uuid import UUID

from fastapi import Request
from sqlalchemy import or_, select

from adsum.gateway.accounts import codes, me, service, throttle
from adsum.gateway.accounts.schemas import (
    AccountCreate,
    AccountReply,
    AccountUpdate,
    Me,
    PasswordChange,
    SignInLink,
)
from adsum.gateway.accounts.tables import Account, Role
from adsum.gateway.accounts.throttle import PASSWORD_TURN
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.fields import Name
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import WorkDep, api_router

router = api_router("Accounts")


@router.get("/me")
def get_me(work: WorkDep) -> Me:
    """Who is signed in, and their roles. 403 for a key."""
    return me.describe(work, me.own_account(work))


@router.put("/me/password", status_code=204, dependencies=[PASSWORD_TURN])
def change_password(request: Request, work: WorkDep, body: PasswordChange) -> None:
    """Signs the account's other devices out."""
    account = me.own_account(work)
    throttle.count_guess(request, str(account.id))
    me.change_password(work, account, body)


@router.delete("/me/sign-ins", status_code=204)
def sign_out_everywhere(work: WorkDep) -> None:
    service.end_sign_ins(work, me.own_account(work))


@router.post("/accounts", status_code=201, dependencies=[PASSWORD_TURN])
def create_account(work: WorkDep, body: AccountCreate) -> AccountReply:
    """Students need none made: one on a roster signs in with their address."""
    return AccountReply.model_validate(service.create_account(work, body))


@router.get("/accounts")
def list_accounts(
    work: WorkDep, paging: PagingDep, role: Role | None = None, search: Name | None = None
) -> Page[AccountReply]:
    """By name. `search` is a part of a name or an address."""
    work.caller.require(Permission.ADMIN)
    rows = select(Account).filter_by(role=role) if role else select(Account)
    if search:
        columns = Account.name, Account.email
        rows = rows.where(or_(*(each.icontains(search, autoescape=True) for each in columns)))
    return paging.page(work.db, rows, [Account.name, Account.id], AccountReply.model_validate)


@router.get("/accounts/{account_id}")
def get_account(work: WorkDep, account_id: UUID) -> AccountReply:
    return AccountReply.model_validate(service.reach_account(work, account_id))


@router.patch("/accounts/{account_id}")
def update_account(work: WorkDep, account_id: UUID, body: AccountUpdate) -> AccountReply:
    """Giving another person a new address signs them out, and clears their password and keys."""
    account = service.reach_account(work, account_id)
    service.update_account(work, account, body)
    return AccountReply.model_validate(account)


@router.delete("/accounts/{account_id}", status_code=204)
def delete_account(work: WorkDep, account_id: UUID) -> None:
    """Its roles and keys go with it. To keep out a student who is on a roster, disable it."""
    service.delete_account(work, service.reach_account(work, account_id))


@router.post("/accounts/{account_id}/sign-in-link", status_code=201)
def create_sign_in_link(work: WorkDep, account_id: UUID) -> SignInLink:
    """For someone who is locked out and gets no email. It works once, for a day."""
    account = service.reach_account(work, account_id)
    return SignInLink(url=codes.account_link(work, account, "admin_link", timedelta(days=1)))
