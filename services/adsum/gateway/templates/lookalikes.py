"""One face under two ids, as when a friend stands in."""

from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.analysis import current_model
from adsum.gateway.roster.service import members
from adsum.gateway.students.tables import Student
from adsum.gateway.templates.gallery import load_gallery
from adsum.gateway.templates.portraits import portrayed
from adsum.gateway.templates.schemas import Lookalike
from adsum.vision.lookalikes import lookalikes


def find_lookalikes(work: Work, course: Course) -> list[Lookalike]:
    """The surest first."""
    model, roster = current_model(work.runtime), members(course).with_only_columns(Student.id)
    students = portrayed(work, roster)
    pairs = lookalikes(load_gallery(work, roster, model), model.calibration)
    return [
        Lookalike(students=[students[key] for key in pair], score=round(score, 5))
        for pair, score in sorted(pairs.items(), key=lambda item: -item[1])
        if students.keys() >= set(pair)
    ]
