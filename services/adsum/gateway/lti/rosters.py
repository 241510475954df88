"""Names and Roles: keeps a course's roster and staff in step with its LMS."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from adsum.gateway.accounts.staff import set_role
from adsum.gateway.accounts.tables import CourseRole, ExternalIdentity, Staff
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.access import all_powerful
from adsum.gateway.kit.database import now
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.lti.client import MEMBERS_SCOPE, Client, PlatformError, parsed
from adsum.gateway.lti.messages import Member, Membership, Role
from adsum.gateway.lti.students import roster_of
from adsum.gateway.lti.tables import Link
from adsum.gateway.roster.importer import import_roster
from adsum.gateway.roster.schemas import ImportReply
from adsum.gateway.roster.service import members
from adsum.gateway.students.aliases import aliases_in

# The LMS vouches for what it sends, whoever asked for it.
LMS = all_powerful("LMS")
STAFF_ROLES = {Role.TEACHER: CourseRole.TEACHER, Role.ASSISTANT: CourseRole.ASSISTANT}
MOST_MEMBERS = 100_000
_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"


def fetch_members(runtime: Runtime, link: Link, seconds: float = 120) -> list[Member]:
    """All of them or an error, so that half a list never drops the other half."""
    if not link.members_url:
        raise PlatformError("The LMS offers no roster. Allow Names and Roles there, and launch.")
    found: list[Member] = []
    client = Client(runtime, link.platform, [MEMBERS_SCOPE])
    for page in client.pages(link.members_url, _MEDIA_TYPE, seconds):
        found += parsed(page, Membership, "a roster").members
        if len(found) > MOST_MEMBERS:
            raise PlatformError(f"The LMS's roster is past the limit of {MOST_MEMBERS} people.")
    return found


def apply_members(work: Work, link: Link, listed: Sequence[Member]) -> ImportReply:
    """Only those who came from this LMS can be dropped by it."""
    work = replace(work, caller=LMS)
    course = work.db.get_one(Course, link.course_id)
    work.lock(course)
    learners = [member for member in listed if member.role == Role.STUDENT]
    roster = roster_of(work, link.platform, learners)
    theirs = aliases_in(work, course.id, link.platform.system)
    on_roster = work.db.scalars(members(course))
    roster.unread = {student.student_id for student in on_roster if student.id not in theirs}
    # An LMS lists nobody once a course has ended, or while it withholds the class list.
    reply = import_roster(work, course, roster, replace=bool(learners))
    if any(member.role in STAFF_ROLES for member in listed):
        _update_staff(work, link, listed)
    link.roster_synced_at = now()
    link.roster_problem = " ".join(note.reason for note in roster.notes[:5]) or None
    if not learners:
        link.roster_problem = "The LMS listed no students, so nobody was dropped."
    return reply


def _update_staff(work: Work, link: Link, listed: Sequence[Member]) -> None:
    roles = {each.user_id: STAFF_ROLES[each.role] for each in listed if each.role in STAFF_ROLES}
    staff = (
        select(ExternalIdentity)
        .join(Staff, Staff.account_id == ExternalIdentity.account_id)
        .where(Staff.course_id == link.course_id, ExternalIdentity.issuer == link.platform.system)
    )
    for identity in work.db.scalars(staff).all():
        set_role(work, link.course_id, identity.account_id, roles.get(identity.subject))
