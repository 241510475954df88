"""What a teacher can do with a course's link to its LMS."""

from uuid import UUID

from sqlalchemy import select

from adsum.gateway.accounts.staff import course_to_staff
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.problems import ConflictError, NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.lti.grades import forget_sent_grades
from adsum.gateway.lti.rosters import apply_members, fetch_members
from adsum.gateway.lti.schemas import LinkUpdate
from adsum.gateway.lti.syncing import request_sync
from adsum.gateway.lti.tables import Link
from adsum.gateway.roster.schemas import ImportReply


def find_link(work: Work, course_id: UUID, permission: Permission) -> Link | None:
    work.reach(Course, course_id, permission)
    return work.db.scalar(select(Link).filter_by(course_id=course_id))


def managed_link(work: Work, course_id: UUID) -> Link:
    if link := find_link(work, course_id, Permission.MANAGE):
        return link
    raise NotFoundError("This course is not linked to an LMS.")


def update_link(work: Work, link: Link, body: LinkUpdate) -> None:
    if body.course_id not in (None, link.course_id):
        # The LMS's teachers will become that course's.
        course_to_staff(work, body.course_id)
        if find_link(work, body.course_id, Permission.MANAGE):
            raise ConflictError("That course is linked to an LMS already.")
    work.lock(link)
    body.apply_to(link, patch=True)
    link.roster_due &= link.sync_roster
    request_sync(work, link, roster=True)


def sync_roster(work: Work, link: Link) -> ImportReply:
    _check_enabled(link)
    reply = apply_members(work, link, fetch_members(work.runtime, link))
    work.lock(link)
    request_sync(work, link)
    return reply


def resend_grades(work: Work, link: Link) -> None:
    _check_enabled(link)
    if not link.send_grades:
        raise ConflictError("Sending grades is switched off for this course.")
    work.lock(link)
    forget_sent_grades(work, link)
    request_sync(work, link)


def _check_enabled(link: Link) -> None:
    if not link.platform.enabled:
        raise ConflictError("An administrator has switched this LMS off.")
