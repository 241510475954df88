"""Assignment and Grade Services: sends the grades that differ from what the LMS has."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from sqlalchemy import delete, select

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.lti.client import LINE_ITEM_SCOPE, SCORE_SCOPE, Client, PlatformError, parsed
from adsum.gateway.lti.messages import LineItem
from adsum.gateway.lti.tables import REFUSALS, Link, SentGrade
from adsum.gateway.reports.grades import course_grades
from adsum.gateway.students.aliases import aliases_in
from adsum.gateway.webhooks.turns import TURN_SECONDS

TAG = "adsum-attendance"
_LINE_ITEM = "application/vnd.ims.lis.v2.lineitem+json"
_LINE_ITEMS = "application/vnd.ims.lis.v2.lineitemcontainer+json"
_SCORE = "application/vnd.ims.lis.v1.score+json"
_REFUSAL_STANDS = timedelta(minutes=30)


def send_grades(runtime: Runtime, link: Link) -> bool:
    """False if some are left for another turn."""
    with runtime.work() as work:
        owed = _owed(work, link)
    if not owed:
        return True
    if SCORE_SCOPE not in link.grade_scopes:
        raise PlatformError("The LMS takes no grades. Allow its grade services, and launch again.")
    scopes = [scope for scope in (SCORE_SCOPE, LINE_ITEM_SCOPE) if scope in link.grade_scopes]
    client, until = Client(runtime, link.platform, scopes), time.monotonic() + TURN_SECONDS
    column = link.line_item_url or _adopt_column(runtime, client, link)
    for grade, users in owed:
        # A merged student may be two users of the LMS, of whom one is in this course.
        for user_id in users:
            grade.user_id = user_id
            _note(runtime, grade, None)
            if (answer := _post(client, column, grade)) not in REFUSALS:
                break
        if answer == 404 and _is_gone(client, link, column):
            with runtime.work() as work:
                _set_column(work, link, None)
            raise PlatformError("The LMS's attendance column was deleted. A new one will be made.")
        _note(runtime, grade, answer)
        if time.monotonic() > until:
            return False
    return True


def shortfall(work: Work, link: Link) -> str | None:
    """Which grades the LMS does not have, though it could be reached."""
    grades = course_grades(work, work.db.get_one(Course, link.course_id))
    graded = {student for student, grade in grades.items() if grade is not None}
    refused = [
        each.answer for each in _sent(work, link) if each.refused and each.student_pk in grades
    ]
    unknown = graded - aliases_in(work, link.course_id, link.platform.system).keys()
    problems = []
    if refused:
        problems.append(
            f"Grades that the LMS refused (status {refused[0]}): {len(refused)}. Check that the "
            "course and its attendance column are published."
        )
    if unknown:
        problems.append(f"Students whom the LMS does not list, and who get none: {len(unknown)}.")
    return " ".join(problems) or None


def forget_sent_grades(work: Work, link: Link) -> None:
    work.db.execute(delete(SentGrade).filter_by(link_id=link.id))


def _sent(work: Work, link: Link) -> Sequence[SentGrade]:
    return work.db.scalars(select(SentGrade).filter_by(link_id=link.id)).all()


def _owed(work: Work, link: Link) -> list[tuple[SentGrade, list[str]]]:
    moment = now()
    users = aliases_in(work, link.course_id, link.platform.system)
    sent = {each.student_pk: each for each in _sent(work, link)}
    grades = course_grades(work, work.db.get_one(Course, link.course_id))
    return [
        (SentGrade(link_id=link.id, student_pk=pk, grade=grade, sent_at=moment), users[pk])
        for pk, grade in grades.items()
        if pk in users and _is_news(sent.get(pk), users[pk], grade, moment)
    ]


def _is_news(
    sent: SentGrade | None, users: list[str], grade: float | None, moment: datetime
) -> bool:
    if sent is None:
        return grade is not None
    if sent.answer is None or sent.user_id not in users or sent.grade != grade:
        return True
    return sent.refused and moment - sent.sent_at > _REFUSAL_STANDS


def _note(runtime: Runtime, grade: SentGrade, answer: int | None) -> None:
    grade.answer = answer
    with runtime.work() as work:
        work.db.merge(grade)


def _post(client: Client, column: str, grade: SentGrade) -> int:
    """With no score, the LMS clears the one that it has."""
    score = {} if grade.grade is None else {"scoreGiven": grade.grade, "scoreMaximum": 100}
    body = score | {
        "userId": grade.user_id,
        "timestamp": grade.sent_at.isoformat(timespec="milliseconds"),
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
        # Or Canvas would count every correction as another attempt by the student.
        "https://canvas.instructure.com/lti/submission": {"new_submission": False},
    }
    parts = urlsplit(column)
    url = parts._replace(path=f"{parts.path.rstrip('/')}/scores").geturl()
    reply = client.post(url, _SCORE, body)
    if not reply.is_success and reply.status_code not in REFUSALS:
        raise PlatformError(f"The LMS answered {reply.status_code} to a grade.")
    return reply.status_code


def _adopt_column(runtime: Runtime, client: Client, link: Link) -> str:
    if not link.line_items_url or LINE_ITEM_SCOPE not in link.grade_scopes:
        raise PlatformError(
            "The LMS lets Adsum make no grade column. Allow that, or open Adsum from an assignment."
        )
    pages = client.pages(link.line_items_url, _LINE_ITEMS, TURN_SECONDS)
    items = (item for page in pages for item in parsed(page, list[LineItem], "its grade columns"))
    item = next((item for item in items if item.tag == TAG), None)
    if item is None:
        wanted = {"label": "Attendance", "scoreMaximum": 100, "tag": TAG}
        item = parsed(client.post(link.line_items_url, _LINE_ITEM, wanted), LineItem, "a column")
    with runtime.work() as work:
        _set_column(work, link, item.id)
    return item.id


def _is_gone(client: Client, link: Link, column: str) -> bool:
    may_look = LINE_ITEM_SCOPE in link.grade_scopes
    return may_look and client.get(column, _LINE_ITEM).status_code == 404


def _set_column(work: Work, link: Link, url: str | None) -> None:
    for stored in lock_all(work.db, Link, Link.id == link.id):
        stored.line_item_url = url
        forget_sent_grades(work, link)
