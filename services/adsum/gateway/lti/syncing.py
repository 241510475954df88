"""The job that brings a link's roster in and sends its grades out."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, select

from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.lti.grades import send_grades, shortfall
from adsum.gateway.lti.rosters import LMS, apply_members, fetch_members
from adsum.gateway.lti.tables import Link
from adsum.gateway.webhooks.outbound import OutboundError

# Moodle refuses a second grade within one second. The wait also gathers a run of corrections.
SETTLE = timedelta(seconds=1)
# With waits that double, about an hour. From then on the schedule tries.
_MOST_RETRIES = 11


def request_sync(work: Work, link: Link, *, roster: bool = False, delay: float = 0) -> None:
    """Of the grades, and the roster too if asked. The link must be locked."""
    link.roster_due |= roster and link.sync_roster and bool(link.members_url)
    link.grades_due |= link.send_grades
    if link.roster_due or link.grades_due:
        link.wake(work, sync_link, now() + SETTLE + timedelta(seconds=delay))


def grades_changed(work: Work, *course_ids: UUID) -> None:
    for link in lock_all(work.db, Link, Link.course_id.in_(course_ids)):
        request_sync(work, link)


@task("sync_lti_link")
def sync_link(runtime: Runtime, link_id: str, turn: int) -> None:
    ours = Link.at_turn(link_id, turn)
    with runtime.work() as work:
        link = next(iter(lock_all(work.db, Link, ours)), None)
        if link is None:
            return
        # Cleared first, so that a change made while this runs is not taken for done.
        wants_roster, link.roster_due, link.grades_due = link.roster_due, False, False
    reached = True
    if link.platform.enabled:
        reached = not wants_roster or pull_roster(runtime, link)
        reached &= not link.send_grades or _push_grades(runtime, link)
    with runtime.work() as work:
        _end_turn(work, ours, reached)


def pull_roster(runtime: Runtime, link: Link, seconds: float = 120) -> bool:
    """False if the LMS failed. The link then says why, and is due again."""
    try:
        listed, problem = fetch_members(runtime, link, seconds), None
    except OutboundError as error:
        listed, problem = [], str(error)
    with runtime.work(LMS) as work:
        if stored := work.db.scalar(select(Link).filter_by(id=link.id)):
            if problem:
                stored.roster_problem, stored.roster_due = problem, stored.sync_roster
            else:
                apply_members(work, stored, listed)
    return problem is None


def _push_grades(runtime: Runtime, link: Link) -> bool:
    try:
        finished, problem = send_grades(runtime, link), None
    except OutboundError as error:
        finished, problem = False, str(error)
    with runtime.work() as work:
        if stored := work.db.scalar(select(Link).filter_by(id=link.id)):
            stored.grades_problem = problem or shortfall(work, stored)
            if finished:
                stored.grades_sent_at = now()
            else:
                stored.grades_due = True
    return problem is None


def _end_turn(work: Work, ours: ColumnElement[bool], reached: bool) -> None:
    for link in lock_all(work.db, Link, ours):
        link.wake_at, link.failures = None, 0 if reached else link.failures + 1
        if (link.roster_due or link.grades_due) and link.failures <= _MOST_RETRIES:
            link.wake(work, sync_link, now() + SETTLE * 2**link.failures)
