from uuid import UUID

from sqlalchemy import Select, exists, or_, select, update

from adsum.gateway.courses.sections import check_section
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import now
from adsum.gateway.kit.problems import ConflictError, NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.service import apply_leave
from adsum.gateway.roster.directory import SOMEONE_ELSE, Directory
from adsum.gateway.roster.expected import await_first_roster
from adsum.gateway.roster.rows import Roster, Row
from adsum.gateway.roster.schemas import MemberCreate, MembershipBody
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.service import create_student
from adsum.gateway.students.tables import Student


def members(course: Course, *, former_too: bool = False) -> Select[Student]:
    memberships = select(Membership.student_pk).filter_by(course_id=course.id)
    if not former_too:
        memberships = memberships.where(
            Membership.removed_at.is_(None),
            or_(Membership.dropped_on.is_(None), Membership.dropped_on > course.day_of(now())),
        )
    return select(Student).where(Student.id.in_(memberships))


def find_member(work: Work, course_id: UUID, student_id: str) -> Student:
    """A student who is or was on the course."""
    on_course = exists().where(
        Membership.student_pk == Student.id, Membership.course_id == course_id
    )
    student = work.db.scalar(select(Student).filter_by(student_id=student_id).where(on_course))
    if student is None:
        raise NotFoundError(f"No student with the id {student_id!r} is on this course's roster.")
    return student


def add_member(work: Work, course: Course, body: MemberCreate) -> Membership:
    work.lock(course)
    student = _enrollable(work, course, body) or create_student(work, body)
    standing = select(Membership).filter_by(
        course_id=course.id, student_pk=student.id, section_id=body.section_id,
        dropped_on=None, removed_at=None,
    )  # fmt: skip
    if work.db.scalar(standing.limit(1)):
        raise ConflictError(f"{body.student_id!r} is already on the roster.")
    await_first_roster(work, course)
    return set_membership(work, Membership(course_id=course.id, student=student), body)


def _enrollable(work: Work, course: Course, body: MemberCreate) -> Student | None:
    """The stored student with this id, under the same rule as an import."""
    row = Row(student_id=body.student_id, name=body.name, email=body.email)
    directory = Directory(work, course, Roster([row]))
    known = directory.find(row)
    if known and not directory.admits(row, known):
        raise ConflictError(SOMEONE_ELSE.format(body.student_id))
    return known and work.db.get_one(Student, known.pk)


def set_membership(work: Work, membership: Membership, body: MembershipBody) -> Membership:
    check_section(work, membership.course_id, body.section_id)
    for name in MembershipBody.model_fields:
        setattr(membership, name, getattr(body, name))
    work.add(membership)
    apply_leave(work, ClassSession.course_id == membership.course_id)
    return membership


def remove_member(work: Work, course: Course, student: Student) -> None:
    work.db.execute(
        update(Membership)
        .filter_by(course_id=course.id, student_pk=student.id, removed_at=None)
        .values(removed_at=now())
    )
