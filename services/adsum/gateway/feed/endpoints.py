from typing import Annotated
from uuid import UUID

from fastapi import Query

from adsum.gateway.feed import service
from adsum.gateway.feed.schemas import FeedReply
from adsum.gateway.kit.paging import Limit
from adsum.gateway.kit.routing import WorkDep, api_router

router = api_router("Feed")


@router.get("/events")
def read_feed(
    work: WorkDep,
    cursor: Annotated[str | None, Query(description="The last reply's `cursor`.")] = None,
    limit: Limit = 100,
    course_id: UUID | None = None,
) -> FeedReply:
    """Changes of records and sessions in the caller's courses, oldest first. None is skipped."""
    return service.read_feed(work, cursor, limit, course_id)
