"""Turns a platform's members into rows of a roster."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select

from adsum.gateway.kit.bulk import among
from adsum.gateway.kit.fields import Email, StudentId
from adsum.gateway.kit.work import Work
from adsum.gateway.lti.messages import Member
from adsum.gateway.lti.tables import Platform
from adsum.gateway.roster.rows import Roster, Row, provisional_id
from adsum.gateway.roster.schemas import Remark
from adsum.gateway.roster.tables import Alias
from adsum.gateway.students.aliases import System
from adsum.gateway.students.names import alike, same_email
from adsum.gateway.students.tables import Student

_EMAIL: TypeAdapter[str] = TypeAdapter(Email)
_STUDENT_ID: TypeAdapter[str] = TypeAdapter(StudentId)


def roster_of(work: Work, platform: Platform, learners: Sequence[Member]) -> Roster:
    """An alias signs its holder in as the student, so an id in doubt joins nobody's record."""
    system, roster = platform.system, Roster()
    ids = {
        each.user_id: student_id
        for each in learners
        if platform.trust_student_ids
        and (student_id := _valid(_STUDENT_ID, each.lis_person_sourcedid))
    }
    known = _by_alias(work, system, [each.user_id for each in learners])
    holders = _by_alias(work, System.MERGED, list(ids.values())) | {
        student.student_id: student
        for student in work.db.scalars(
            select(Student).where(among(work.db, Student.student_id, set(ids.values())))
        )
    }
    held = among(work.db, Alias.student_pk, {student.id for student in holders.values()})
    linked = set(work.db.scalars(select(Alias.student_pk).where(Alias.system == system, held)))
    claimed: set[str] = set()

    for learner in {each.user_id: each for each in learners}.values():
        student, student_id = known.get(learner.user_id), ids.get(learner.user_id)
        if student and student.student_id != provisional_id(system, learner.user_id):
            student_id = None
        elif student_id:
            holder = holders.get(student_id)
            doubtful = holder and (student or holder.id in linked or not _agrees(learner, holder))
            if doubtful or student_id in claimed:
                roster.notes.append(_kept_apart(learner, student_id))
                student_id = None
            else:
                claimed.add(student_id)
                student = student or holder
        # Users may type their own address in an LMS, so it never replaces a stored one.
        email = None if student and student.email else _valid(_EMAIL, learner.email)
        name, aliases = learner.full_name or None, {system: learner.user_id}
        roster.rows.append(Row(student_id=student_id, name=name, email=email, aliases=aliases))
    return roster


def _agrees(learner: Member, student: Student) -> bool:
    return (
        not learner.full_name
        or student.name == student.student_id
        or alike(learner.full_name, student.name)
        or same_email(learner.email, student.email)
    )


def _kept_apart(learner: Member, student_id: str) -> Remark:
    return Remark(
        line=0,
        reason=f"The LMS gives {learner.full_name or learner.user_id!r} the id {student_id!r}, "
        "which another record has. If they are one person, an admin can merge them.",
    )


def _by_alias(work: Work, system: str, values: list[str]) -> dict[str, Student]:
    named = select(Alias.value, Student).join_from(Alias, Student).where(Alias.system == system)
    return dict(work.db.execute(named.where(among(work.db, Alias.value, values))).all())


def _valid(kind: TypeAdapter[str], text: str) -> str | None:
    with suppress(ValidationError):
        return kind.validate_python(text)
    return None
