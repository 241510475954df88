"""Gives committed events their place in the feed.

A number taken when a row is written would not do: a slow transaction can commit 5 after a reader
has passed 6. So events are numbered once they are visible, by one transaction at a time.
"""

from uuid import UUID, uuid4

from sqlalchemy import delete, exists, select

from adsum.gateway.feed.listeners import tell_listeners
from adsum.gateway.feed.tables import Event, EventBatch, FeedHead
from adsum.gateway.kit.database import insert_new, lock_all
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime, Work

_BATCHES = 100


def _events_wait(work: Work) -> bool:
    return bool(work.db.scalar(select(exists().select_from(EventBatch))))


def last_position(work: Work) -> int:
    return work.db.scalar(select(FeedHead.position)) or 0


def number_events(work: Work) -> bool:
    """Numbers the oldest events that wait. True if more may be waiting."""
    if not _events_wait(work):
        return False
    db = work.db
    insert_new(db, FeedHead, [{"id": 1, "position": 0}])
    (head,) = lock_all(db, FeedHead)
    batches = db.scalars(select(EventBatch).order_by(EventBatch.id).limit(_BATCHES)).all()
    events = []
    for batch in batches:
        shared = {name: getattr(batch, name) for name in ("type", "changed_by", "happened_at")}
        for entry in batch.entries:
            head.position += 1
            place = {name: UUID(entry[name]) for name in ("course_id", "session_id")}
            events.append(Event(position=head.position, id=uuid4(), **shared, **entry | place))
    db.add_all(events)
    db.execute(delete(EventBatch).where(EventBatch.id.in_([batch.id for batch in batches])))
    tell_listeners(work, events)
    return len(batches) == _BATCHES


@task("number_waiting_events", cron="7 * * * *")
def number_waiting_events(runtime: Runtime) -> None:
    more = True
    while more:
        with runtime.work() as work:
            more = number_events(work)
