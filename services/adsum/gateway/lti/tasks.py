from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, exists, select

from adsum.gateway.feed.listeners import listens_while
from adsum.gateway.feed.tables import Event
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.lti.keys import rotate_keys
from adsum.gateway.lti.syncing import grades_changed, request_sync, sync_link
from adsum.gateway.lti.tables import Link, ToolKey, UsedNonce
from adsum.gateway.lti.tokens import LONGEST_LIFE
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.webhooks.turns import replace_lost_jobs

_IN_USE = timedelta(days=30)
_ROSTER_KEPT = timedelta(hours=12)
# So that a thousand courses do not fill the queue at once.
_SPREAD_SECONDS = 3000


@listens_while(Link)
def follow_registers(work: Work, events: Sequence[Event]) -> None:
    grades_changed(work, *{event.course_id for event in events})


@task("tend_lti_links", cron="37 * * * *")
def tend_links(runtime: Runtime) -> None:
    """Catches what moves a grade with no event, such as a merge or a student's dates."""
    with runtime.work() as work:
        replace_lost_jobs(work, Link, sync_link)
        work.db.execute(delete(UsedNonce).where(UsedNonce.used_at < now() - 2 * LONGEST_LIFE))
    since = now() - _IN_USE
    meets = exists().where(ClassSession.course_id == Link.course_id, ClassSession.starts_at > since)
    with runtime.work() as work:
        for link in lock_all(work.db, Link, (Link.launched_at > since) | meets):
            synced = link.roster_synced_at
            stale = synced is None or synced < now() - _ROSTER_KEPT
            request_sync(work, link, roster=stale, delay=link.id.int % _SPREAD_SECONDS)


@task("rotate_lti_keys", cron="0 3 1 * *")
def rotate_keys_monthly(runtime: Runtime) -> None:
    with runtime.work() as work:
        if work.db.scalar(select(exists().select_from(ToolKey))):
            rotate_keys(work)
