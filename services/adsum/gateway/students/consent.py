from sqlalchemy import delete, or_, select

from adsum.gateway.kit.work import Work
from adsum.gateway.photos.tables import Face
from adsum.gateway.students.tables import Consent, Student
from adsum.gateway.templates.tables import Template
from adsum.vision.matching import Decision


def set_consent(work: Work, student: Student, granted: bool) -> None:
    """Withdrawal erases the student's templates and crops at once, and leaves their attendance."""
    work.lock(student)
    if student.consents != granted:
        student.consents = granted
        work.db.add(Consent(student_pk=student.id, granted=granted, recorded_by=work.caller.name))
    if not granted:
        work.db.execute(delete(Template).filter_by(student_pk=student.id))
        _forget_guesses(work, student)


def _forget_guesses(work: Work, student: Student) -> None:
    theirs = or_(Face.student_pk == student.id, Face.proposed_pk == student.id)
    for face in work.db.scalars(select(Face).where(theirs)):
        if face.student_pk == student.id and face.decision == Decision.SUGGESTED:
            face.show(None, Decision.UNKNOWN, 0)
        if face.proposed_pk == student.id:
            face.propose(None, Decision.UNKNOWN, 0)
