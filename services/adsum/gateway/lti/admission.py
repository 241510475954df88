"""Lets in someone whose launch has been verified."""

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from adsum.gateway.accounts.codes import handoff_url
from adsum.gateway.accounts.external import Identity, account_for, set_student
from adsum.gateway.accounts.staff import set_role
from adsum.gateway.accounts.tables import Account
from adsum.gateway.courses.schemas import CourseCreate
from adsum.gateway.courses.service import create_course
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import now
from adsum.gateway.kit.problems import ForbiddenError
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.lti.grades import forget_sent_grades
from adsum.gateway.lti.messages import Launch, Role
from adsum.gateway.lti.rosters import LMS, STAFF_ROLES
from adsum.gateway.lti.students import roster_of
from adsum.gateway.lti.syncing import pull_roster, request_sync
from adsum.gateway.lti.tables import Link, Platform, UsedNonce
from adsum.gateway.lti.tokens import AGAIN
from adsum.gateway.roster.importer import import_roster
from adsum.gateway.roster.service import members
from adsum.gateway.students.aliases import student_by_alias
from adsum.gateway.students.tables import Student

_FIRST_ROSTER_SECONDS = 8


def admit(runtime: Runtime, platform: Platform, launch: Launch, nonce: str) -> str:
    """The address that signs them in, and opens their view of the course."""
    with runtime.work(LMS) as work:
        _spend(work, nonce)
        link = _link(work, platform, launch)
        account = account_for(work, Identity(platform.system, launch.user_id, launch.full_name))
        account.name = launch.full_name or account.name
        set_role(work, link.course_id, account.id, STAFF_ROLES.get(launch.role))
        if launch.role == Role.STUDENT:
            _enrol(work, link, launch, account)
        elif launch.role in STAFF_ROLES:
            _note_services(work, link, launch)
    if launch.role == Role.STUDENT:
        page = f"/me/courses/{link.course_id}"
    elif launch.role in STAFF_ROLES:
        page = f"/courses/{link.course_id}"
        _bring_roster(runtime, link)
    elif launch.role == Role.PREVIEW:
        raise ForbiddenError("Students see their own attendance here. A test student has none.")
    else:
        raise ForbiddenError("Adsum opens for a course's teachers, assistants and students.")
    with runtime.work(LMS) as work:
        return handoff_url(work, account, page)


def _spend(work: Work, nonce: str) -> None:
    try:
        work.add(UsedNonce(nonce=nonce))
    except IntegrityError as error:
        raise ForbiddenError(f"This launch has been used already. {AGAIN}") from error


def _link(work: Work, platform: Platform, launch: Launch) -> Link:
    if not launch.context_id:
        raise ForbiddenError("Open Adsum from inside a course.")
    place = {"deployment_id": launch.deployment_id, "context_id": launch.context_id}
    linked = select(Link).filter_by(platform_id=platform.id, **place)
    if link := work.db.scalar(linked):
        return link
    if launch.role != Role.TEACHER:
        raise ForbiddenError("Attendance is not set up yet. A teacher has to open Adsum first.")
    # Two teachers who open it at once must not make two courses.
    work.lock(work.db.get_one(Platform, platform.id))
    if link := work.db.scalar(linked):
        return link
    title = (launch.title or launch.label or launch.context_id)[:200]
    body = CourseCreate(code=launch.label[:200] or title, name=title, timezone=platform.timezone)
    course = create_course(work, body)
    return work.add(
        Link(course_id=course.id, platform=work.db.merge(platform), title=title, **place)
    )


def _enrol(work: Work, link: Link, launch: Launch, account: Account) -> None:
    course, system = work.db.get_one(Course, link.course_id), link.platform.system
    student = student_by_alias(work, system, launch.user_id)
    if not student or not work.db.scalar(members(course).where(Student.id == student.id)):
        work.lock(course)
        import_roster(work, course, roster_of(work, link.platform, [launch]))
        student = student_by_alias(work, system, launch.user_id)
    set_student(work, account, student.id if student else None)


def _note_services(work: Work, link: Link, launch: Launch) -> None:
    work.lock(link)
    link.launched_at, link.title = now(), launch.title[:200] or link.title
    link.members_url = launch.members_url or link.members_url
    link.line_items_url = launch.line_items_url or link.line_items_url
    link.grade_scopes = launch.grade_scopes or link.grade_scopes
    # An assignment brings its own column. The first one stays, so grades are in one place.
    if launch.line_item_url and not link.line_item_url:
        link.line_item_url = launch.line_item_url
        forget_sent_grades(work, link)


def _bring_roster(runtime: Runtime, link: Link) -> None:
    """The first time, the teacher waits for it, so as not to be shown an empty course."""
    first = link.sync_roster and link.members_url and not link.roster_synced_at
    fresh = first and not link.roster_problem and pull_roster(runtime, link, _FIRST_ROSTER_SECONDS)
    with runtime.work(LMS) as work:
        stored = work.db.get_one(Link, link.id)
        work.lock(stored)
        request_sync(work, stored, roster=not fresh)
