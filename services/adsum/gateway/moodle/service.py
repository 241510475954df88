import re

from sqlalchemy import delete, select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.bulk import among
from adsum.gateway.kit.problems import InvalidError, NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.moodle.client import FUNCTIONS, Moodle
from adsum.gateway.moodle.schemas import Acronyms, MoodleLinkBody, MoodleLinkReply, PushReply
from adsum.gateway.moodle.tables import MoodleLink, MoodlePush
from adsum.gateway.moodle.tasks import queue
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.students.tables import Student

_ACTIVITY = re.compile(r"([^?]+)/mod/attendance/\w+\.php\?(?:.*&)?id=(\d{1,18})(?:&.*)?")


def link_of(work: Work, course: Course) -> MoodleLink:
    if link := work.db.get(MoodleLink, course.id):
        return link
    raise NotFoundError("This course is not linked to Moodle.")


def set_link(work: Work, course: Course, body: MoodleLinkBody) -> MoodleLink:
    if not (address := _ACTIVITY.fullmatch(body.activity_url)):
        raise InvalidError(
            "activity_url: open the Attendance activity in Moodle and copy its address, which "
            "ends in /mod/attendance/view.php?id=NUMBER"
        )
    site, module_id = address[1], int(address[2])
    _check(Moodle(work.runtime.settings, site, body.token), module_id)
    work.lock(course)
    link = work.db.get(MoodleLink, course.id) or MoodleLink(course_id=course.id)
    if (link.site, link.module_id) != (site, module_id):
        work.db.execute(delete(MoodlePush).filter_by(course_id=course.id))
    link.site, link.module_id, link.acronyms = site, module_id, body.acronyms.model_dump()
    link.token = work.runtime.cipher.seal(body.token.encode(), link.token_place)
    push_all(work, work.add(link))
    return link


def push_all(work: Work, link: MoodleLink) -> None:
    work.lock(link)
    closed = select(ClassSession.id).filter_by(course_id=link.course_id, state=State.CLOSED)
    queue(work, link, work.db.scalars(closed).all())


def link_reply(work: Work, link: MoodleLink) -> MoodleLinkReply:
    pushes = work.db.scalars(
        select(MoodlePush)
        .filter_by(course_id=link.course_id)
        .outerjoin(ClassSession, ClassSession.id == MoodlePush.session_id)
        .where((ClassSession.state == State.CLOSED) | MoodlePush.problem.is_not(None))
        .order_by(ClassSession.starts_at)
    ).all()
    unmatched = among(work.db, Student.id, {pk for push in pushes for pk in push.unmatched})
    ids = dict(work.db.execute(select(Student.id, Student.student_id).where(unmatched)).all())
    sessions = [
        PushReply(
            session_id=push.session_id,
            waiting=push.sent < push.wanted,
            sent_at=push.sent_at,
            problem=push.problem,
            unmatched=[ids[pk] for pk in push.unmatched if pk in ids],
        )
        for push in pushes
    ]
    acronyms = Acronyms(**link.acronyms)
    return MoodleLinkReply(activity_url=link.activity_url, acronyms=acronyms, sessions=sessions)


def _check(moodle: Moodle, module_id: int) -> None:
    offered = {function.name for function in moodle.site().functions}
    if missing := [name for name in FUNCTIONS if name not in offered]:
        raise InvalidError(f"token: its service lacks the functions {', '.join(missing)}")
    if moodle.module(module_id).modname != "attendance":
        raise InvalidError("activity_url: this is not an Attendance activity")
