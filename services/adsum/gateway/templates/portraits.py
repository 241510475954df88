"""The picture that stands for a student."""

from urllib.parse import quote
from uuid import UUID

from sqlalchemy import ColumnElement, Select, exists, select

from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.service import on_callers_roster
from adsum.gateway.students.tables import Student
from adsum.gateway.templates.schemas import Portrayed
from adsum.gateway.templates.tables import Pose, Template


def portrayed(work: Work, students: Select[int]) -> dict[int, Portrayed]:
    """By `Student.id`, in order of `student_id`."""
    which = Student.id.in_(students.correlate(None))
    urls = portrait_urls(work, which)
    rows = select(Student.id, Student.student_id, Student.name).order_by(Student.student_id)
    return {
        key: Portrayed(student_id=student_id, name=name, portrait_url=urls.get(student_id))
        for key, student_id, name in work.db.execute(rows.where(which))
    }


def visible(work: Work) -> ColumnElement[bool]:
    """The portraits of the caller's present students, and the faces from their courses' photos."""
    own_course = exists().where(
        Face.id == Template.face_id,
        Photo.id == Face.photo_id,
        ClassSession.id == Photo.session_id,
        work.caller.reaches(ClassSession.course_id, Permission.ATTEND),
    )
    own_student = on_callers_roster(work, Template.student_pk, Permission.ATTEND)
    return (Template.face_id.is_(None) & own_student) | own_course


def portrait_urls(work: Work, students: ColumnElement[bool]) -> dict[str, str]:
    """By student id: the newest portrait from the front, or else the newest named face."""
    rows = work.db.execute(
        select(Student.student_id, Template.id, Template.face_id, Template.pose)
        .join(Template, Template.student_pk == Student.id)
        .where(students, Student.consents, visible(work))
        .order_by(Template.created_at)
    )
    best_last = sorted(rows, key=lambda row: (not row.face_id, row.pose in (None, Pose.FRONT)))
    return {row.student_id: template_url(row.student_id, row.id) for row in best_last}


def template_url(student_id: str, template_id: UUID) -> str:
    return f"/v1/students/{quote(student_id, safe='')}/photos/{template_id}/image"
