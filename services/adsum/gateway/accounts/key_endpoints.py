from uuid import UUID

from adsum.gateway.accounts import keys
from adsum.gateway.accounts.schemas import KeyCreate, KeyReply, NewKey
from adsum.gateway.accounts.tables import ApiKey
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.routing import WorkDep, api_router

router = api_router("Accounts")


@router.post("/keys", status_code=201)
def create_key(work: WorkDep, body: KeyCreate) -> NewKey:
    """A key can do what it is given, and only while its owner can."""
    key, secret = keys.create_key(work, body)
    return NewKey(**dict(KeyReply.model_validate(key)), key=secret)


@router.get("/keys")
def list_keys(work: WorkDep, paging: PagingDep) -> Page[KeyReply]:
    """The caller's own; for an admin, everyone's."""
    order = ApiKey.created_at, ApiKey.id
    return paging.page(work.db, keys.reachable_keys(work), order, KeyReply.model_validate)


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(work: WorkDep, key_id: UUID) -> None:
    keys.revoke_key(work, key_id)
