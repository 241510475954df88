"""Registered platforms."""

import re
from uuid import NAMESPACE_URL, UUID, uuid5

from sqlalchemy import orm, select

from adsum.gateway.kit.problems import ConflictError, NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.lti.schemas import ORIGIN, PlatformCreate
from adsum.gateway.lti.tables import Platform


def register(work: Work, body: PlatformCreate) -> Platform:
    # Registered again, it gets the id that it had, and so its users are known again.
    key = uuid5(uuid5(NAMESPACE_URL, body.issuer), body.client_id)
    if work.db.get(Platform, key):
        raise ConflictError("This issuer and client id are registered already.")
    return work.add(Platform(id=key, **body.model_dump()))


def platform_calling(work: Work, issuer: str, client_id: str | None) -> Platform:
    """Every hosted Canvas has one issuer, so the issuer alone may not be enough."""
    found = [
        platform
        for platform in work.db.scalars(select(Platform).filter_by(enabled=True))
        if platform.issuer == issuer and client_id in (None, platform.client_id)
    ]
    if len(found) > 1:
        raise ConflictError("Several registrations have this issuer, and the LMS named none.")
    if not found:
        raise NotFoundError(
            f"No LMS is registered with the issuer {issuer!r} and the client id {client_id!r}."
        )
    return found[0]


def enabled_platform(work: Work, key: UUID) -> Platform:
    platform = work.db.get(Platform, key)
    if platform is None or not platform.enabled:
        raise NotFoundError("This LMS is not registered, or is switched off.")
    return platform


def origins_of(platform: Platform) -> list[str]:
    site = re.match(f"({ORIGIN})(/|$)", platform.issuer.lower())
    return platform.origins or ([site[1]] if site else [])


def frame_origins(db: orm.Session) -> list[str]:
    """The sites that may show the app in a frame, each safe to write into a header."""
    platforms = db.scalars(select(Platform).filter_by(enabled=True))
    return sorted({origin for platform in platforms for origin in origins_of(platform)})
