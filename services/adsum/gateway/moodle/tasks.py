from collections.abc import Collection, Sequence
from datetime import timedelta
from uuid import UUID

from sqlalchemy import select, update

from adsum.gateway.feed.listeners import listens_while
from adsum.gateway.feed.tables import Event, EventType
from adsum.gateway.kit.database import insert_new, lock_all, now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.problems import UnavailableError
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.moodle.client import MoodleError
from adsum.gateway.moodle.push import Pusher, note_push
from adsum.gateway.moodle.tables import MoodleLink, MoodlePush
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.webhooks.outbound import OutboundError

_LEASE = timedelta(minutes=15)
_WAITING = MoodlePush.sent < MoodlePush.wanted
_WITHDRAWALS = (EventType.SESSION_CANCELLED, EventType.SESSION_DELETED)


@listens_while(MoodleLink)
def follow_events(work: Work, events: Sequence[Event]) -> None:
    linked = MoodleLink.course_id.in_({event.course_id for event in events})
    for link in lock_all(work.db, MoodleLink, linked):
        own = [event for event in events if event.course_id == link.course_id]
        touched = ClassSession.id.in_({event.session_id for event in own})
        closed = select(ClassSession.id).filter_by(state=State.CLOSED).where(touched)
        withdrawn = {event.session_id for event in own if event.type in _WITHDRAWALS}
        queue(work, link, withdrawn.union(work.db.scalars(closed)))


def queue(work: Work, link: MoodleLink, session_ids: Collection[UUID]) -> None:
    """The link must be locked."""
    if session_ids:
        rows = [{"session_id": each, "course_id": link.course_id} for each in session_ids]
        insert_new(work.db, MoodlePush, rows)
        chosen = update(MoodlePush).where(MoodlePush.session_id.in_(session_ids))
        work.db.execute(chosen.values(wanted=MoodlePush.wanted + 1))
        work.runtime.jobs.enqueue(work, push_to_moodle, str(link.course_id))


@task("push_to_moodle")
def push_to_moodle(runtime: Runtime, course: str) -> None:
    """Sends one waiting session, and queues itself for the next."""
    course_id = UUID(course)
    own = MoodleLink.course_id == course_id
    waiting = select(MoodlePush).filter_by(course_id=course_id).where(_WAITING)
    with runtime.work() as work:
        link = next(iter(lock_all(work.db, MoodleLink, own)), None)
        # One that has failed goes last, so that it holds up no other.
        push = work.db.scalar(waiting.order_by(MoodlePush.problem.is_not(None)).limit(1))
        if link is None or push is None or (link.busy_until and link.busy_until > now()):
            return
        link.busy_until = now() + _LEASE
    try:
        _send(runtime, link, push)
    finally:
        with runtime.work() as work:
            work.db.execute(update(MoodleLink).where(own).values(busy_until=None))
    with runtime.work() as work:
        if work.db.scalar(waiting.limit(1)):
            runtime.jobs.enqueue(work, push_to_moodle, course)


def _send(runtime: Runtime, link: MoodleLink, push: MoodlePush) -> None:
    try:
        unmatched = Pusher(runtime, link, push).send()
    except OutboundError as error:
        note_push(runtime, push.session_id, problem=str(error))
        raise UnavailableError("Moodle did not answer.") from error
    except MoodleError as error:
        note_push(runtime, push.session_id, problem=str(error), sent=push.wanted)
    else:
        outcome = {"sent": push.wanted, "sent_at": now(), "unmatched": unmatched}
        note_push(runtime, push.session_id, problem=None, **outcome)


@task("tend_moodle", cron="7 * * * *")
def tend_moodle(runtime: Runtime) -> None:
    """Replaces jobs that were lost in a crash or a restore, or given up."""
    with runtime.work() as work:
        for course_id in work.db.scalars(select(MoodlePush.course_id).where(_WAITING).distinct()):
            runtime.jobs.enqueue(work, push_to_moodle, str(course_id))
