"""The attendance grade, which every gradebook file and every LMS is given."""

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.work import Work
from adsum.gateway.reports.counts import counts_by_student
from adsum.gateway.reports.schemas import Tally, Weights
from adsum.gateway.reports.tables import Grading
from adsum.gateway.roster.service import members
from adsum.gateway.students.tables import Student


def course_grades(work: Work, course: Course) -> dict[int, float | None]:
    """Out of 100, by `Student.id`, for those on the roster. None until a session counts."""
    weights, counts = weights_of(work, course), counts_by_student(work, course)
    students = work.db.scalars(members(course).with_only_columns(Student.id))
    return {student: grade(Tally(**counts[student]), weights) for student in students}


def grade(tally: Tally, weights: Weights) -> float | None:
    earned = tally.present + weights.late * tally.late
    possible = tally.present + tally.late + tally.absent
    if weights.excused is not None:
        earned += weights.excused * tally.excused
        possible += tally.excused
    return round(100 * earned / possible, 2) if possible else None


def weights_of(work: Work, course: Course) -> Weights:
    row = work.db.get(Grading, course.id)
    return Weights(late=row.late, excused=row.excused) if row else Weights()


def set_weights(work: Work, course: Course, weights: Weights) -> None:
    work.lock(course)
    work.db.merge(Grading(course_id=course.id, **weights.model_dump()))
