"""Enrols many portraits at once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from adsum.errors import AdsumError
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.problems import ConflictError, InvalidError, UnavailableError
from adsum.gateway.kit.work import Work
from adsum.gateway.roster.service import members
from adsum.gateway.students.tables import Student
from adsum.gateway.templates.archives import Owners, PortraitFile
from adsum.gateway.templates.schemas import PortraitOutcome, PortraitsReply
from adsum.gateway.templates.service import Sample, add_portrait, read_portrait, require_consent


@dataclass
class _Entry:
    file: PortraitFile
    student: Student | None = None
    sample: Sample | None = None
    problem: str | None = None


def enrol_portraits(
    work: Work,
    course: Course,
    files: Sequence[PortraitFile],
    advance: Callable[[], object] = lambda: None,
) -> PortraitsReply:
    """A file that cannot be used is reported, and does not stop the others."""
    if not files:
        raise InvalidError("There are no portraits to enrol: no files were found.")
    students = {student.student_id: student for student in work.db.scalars(members(course))}
    owners, model = Owners(students), work.runtime.networks.model()

    def read(file: PortraitFile) -> _Entry:
        entry = _Entry(file)
        try:
            entry.student = students[owners.of(file.name)]
            require_consent(entry.student)
            entry.sample = read_portrait(work.runtime, file.read(), model)
        except UnavailableError:
            raise
        except AdsumError as error:
            entry.problem = str(error)
        advance()
        return entry

    with ThreadPoolExecutor(work.runtime.settings.photos_at_once) as pool:
        entries = list(pool.map(read, files))
    # In key order, so that two uploads never lock the same students the other way round.
    for entry in sorted(entries, key=lambda entry: entry.student.id if entry.student else 0):
        if entry.student and entry.sample:
            try:
                add_portrait(work, entry.student, entry.sample)
            except ConflictError as error:
                entry.problem = str(error)
    refused = sum(bool(entry.problem) for entry in entries)
    return PortraitsReply(
        enrolled=len(entries) - refused, refused=refused, files=[*map(_outcome, entries)]
    )


def _outcome(entry: _Entry) -> PortraitOutcome:
    student_id = entry.student.student_id if entry.student else None
    return PortraitOutcome(file=entry.file.name, student_id=student_id, problem=entry.problem)
