from uuid import UUID

from sqlalchemy import select

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.paging import Page, PagingDep
from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.kit.routing import WorkDep, api_router
from adsum.gateway.kit.work import Work
from adsum.gateway.lti import keys, platforms
from adsum.gateway.lti.schemas import (
    KeySet,
    PlatformCreate,
    PlatformReply,
    PlatformUpdate,
    ToolReply,
)
from adsum.gateway.lti.tables import Platform
from adsum.gateway.lti.tool import tool_of

router = api_router("LTI")


@router.get("/lti/tool")
def get_lti_tool(work: WorkDep) -> ToolReply:
    """The values to give an LMS."""
    work.caller.require(Permission.ADMIN)
    return tool_of(work.runtime.settings)


@router.post("/lti/keys")
def rotate_lti_keys(work: WorkDep) -> KeySet:
    """The next key comes into use, and the oldest is withdrawn. This also happens monthly."""
    work.caller.require(Permission.ADMIN)
    keys.rotate_keys(work)
    return KeySet(keys=keys.published_keys(work))


@router.post("/lti/platforms", status_code=201)
def register_platform(work: WorkDep, body: PlatformCreate) -> PlatformReply:
    """Its teachers can then make courses, by opening Adsum from theirs."""
    work.caller.require(Permission.ADMIN)
    return PlatformReply.model_validate(platforms.register(work, body))


@router.get("/lti/platforms")
def list_platforms(work: WorkDep, paging: PagingDep) -> Page[PlatformReply]:
    work.caller.require(Permission.ADMIN)
    order = [Platform.created_at, Platform.id]
    return paging.page(work.db, select(Platform), order, PlatformReply.model_validate)


@router.get("/lti/platforms/{platform_id}")
def get_platform(work: WorkDep, platform_id: UUID) -> PlatformReply:
    return PlatformReply.model_validate(_reach(work, platform_id))


@router.patch("/lti/platforms/{platform_id}")
def update_platform(work: WorkDep, platform_id: UUID, body: PlatformUpdate) -> PlatformReply:
    platform = _reach(work, platform_id)
    body.apply_to(platform, patch=True)
    return PlatformReply.model_validate(platform)


@router.delete("/lti/platforms/{platform_id}", status_code=204)
def delete_platform(work: WorkDep, platform_id: UUID) -> None:
    """Its courses and students stay, and are no longer linked to it."""
    work.db.delete(_reach(work, platform_id))


def _reach(work: Work, platform_id: UUID) -> Platform:
    work.caller.require(Permission.ADMIN)
    if platform := work.db.get(Platform, platform_id):
        return platform
    raise NotFoundError("There is no such platform.")
