from sqlalchemy import ColumnElement, Select, SQLColumnExpression, exists, or_, select, true

from adsum.gateway.accounts.students import forget_student
from adsum.gateway.attendance.log import log_deletions
from adsum.gateway.attendance.tables import Record
from adsum.gateway.kit.access import Permission
from adsum.gateway.kit.database import now
from adsum.gateway.kit.problems import ConflictError, ForbiddenError, NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.tables import Face
from adsum.gateway.roster.tables import Membership
from adsum.gateway.students.schemas import StudentCreate, StudentUpdate
from adsum.gateway.students.tables import Student
from adsum.vision.matching import Decision


def reachable_students(work: Work, permission: Permission) -> Select[Student]:
    """The students of the courses in which the caller has this permission."""
    if work.caller.may(permission):
        return select(Student)
    reached = work.caller.reaches(Membership.course_id, permission)
    return select(Student).where(exists().where(Membership.student_pk == Student.id, reached))


def reach_student(work: Work, student_id: str, permission: Permission) -> Student:
    student = work.db.scalar(reachable_students(work, permission).filter_by(student_id=student_id))
    if student is None:
        raise NotFoundError(f"There is no student with the id {student_id!r}.")
    return student


def on_callers_roster(
    work: Work, student_pk: SQLColumnExpression[int], permission: Permission
) -> ColumnElement[bool]:
    """Consent and portraits serve all of a student's courses, so one that they left has no say."""
    if work.caller.may(permission):
        return true()
    return exists().where(
        Membership.student_pk == student_pk,
        work.caller.reaches(Membership.course_id, permission),
        Membership.removed_at.is_(None),
        # The day itself counts, as the course's own may not have begun.
        Membership.dropped_on.is_(None) | (Membership.dropped_on >= now().date()),
    )


def reach_current_student(work: Work, student_id: str, permission: Permission) -> Student:
    student = reach_student(work, student_id, permission)
    current = on_callers_roster(work, Student.id, permission)
    if not work.db.scalar(select(Student.id).filter_by(id=student.id).where(current)):
        raise ForbiddenError(f"{student_id!r} has left your courses. Ask an administrator.")
    return student


def matching(text: str) -> ColumnElement[bool]:
    columns = Student.student_id, Student.name, Student.email
    return or_(*(column.icontains(text, autoescape=True) for column in columns))


def find_student(work: Work, student_id: str) -> Student | None:
    """Whoever is calling."""
    return work.db.scalar(select(Student).filter_by(student_id=student_id))


def create_student(work: Work, body: StudentCreate) -> Student:
    _check_free(work, body.student_id)
    return work.add(Student(student_id=body.student_id, name=body.name, email=body.email))


def update_student(work: Work, student: Student, body: StudentUpdate) -> None:
    if body.student_id not in (None, student.student_id):
        _check_free(work, body.student_id)
    body.apply_to(student, patch=True)


def delete_student(work: Work, student: Student) -> None:
    forget_student(work, student)
    log_deletions(work, Record.student_pk == student.id)
    for face in work.db.scalars(select(Face).filter_by(student_pk=student.id)):
        face.show(None, Decision.UNKNOWN, 0)
    work.db.flush()
    work.db.delete(student)
    work.leave_no_trace()


def _check_free(work: Work, student_id: str) -> None:
    if find_student(work, student_id):
        raise ConflictError(f"There is already a student with the id {student_id!r}.")
