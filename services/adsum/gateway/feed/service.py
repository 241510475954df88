from uuid import UUID

from sqlalchemy import select

from adsum.gateway.feed.numbering import last_position, number_events
from adsum.gateway.feed.schemas import EventReply, FeedReply
from adsum.gateway.feed.tables import Event
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.kit.work import Work


def read_feed(work: Work, cursor: str | None, limit: int, course_id: UUID | None) -> FeedReply:
    waiting = number_events(work)
    last = last_position(work)
    rows = select(Event).where(
        Event.position > _position(work, cursor),
        Event.position <= last,
        work.caller.reaches(Event.course_id, Permission.READ),
    )
    if course_id:
        rows = rows.filter_by(course_id=course_id)
    found = work.db.scalars(rows.order_by(Event.position).limit(limit + 1)).all()
    full = len(found) > limit
    reached = found[limit - 1] if full else work.db.get(Event, last)
    return FeedReply(
        items=[EventReply.model_validate(event) for event in found[:limit]],
        cursor=_cursor(reached),
        more=full or waiting,
    )


def _cursor(event: Event | None) -> str:
    # With the id in it, a cursor from before a backup was restored is refused, and skips nothing.
    return f"{event.position}-{event.id.hex[:12]}" if event else "0"


def _position(work: Work, cursor: str | None) -> int:
    if not cursor:
        return 0
    digits = cursor.partition("-")[0]
    position = int(digits) if digits.isdecimal() and len(digits) < 18 else 0
    if cursor != _cursor(work.db.get(Event, position)):
        raise InvalidError(
            "cursor: this feed did not give it, or the database has since been restored from a "
            "backup. Start again without a cursor."
        )
    return position
