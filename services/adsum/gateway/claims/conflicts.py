"""Claims that a teacher must look at one by one."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select

from adsum.gateway.claims.tables import Claim, ClaimState
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.tables import Face
from adsum.gateway.students.tables import Student
from adsum.vision.boxes import holds_centre
from adsum.vision.matching import Decision


def conflicts(work: Work, claims: Sequence[Claim]) -> dict[UUID, str]:
    """Of these claims, the open ones whose face may be someone else's, and why."""
    pointing = [claim for claim in claims if claim.state == ClaimState.OPEN and claim.was_there]
    gone = {claim.id: _GONE for claim in pointing if not (claim.photo_id and claim.box)}
    photos = {claim.photo_id for claim in pointing}
    claimed = work.db.execute(
        select(Claim.photo_id, Claim.box, Student.id, Student.name)
        .join(Claim.student)
        .where(Claim.photo_id.in_(photos), Claim.state == ClaimState.OPEN)
    ).all()
    named = work.db.execute(
        select(Face.photo_id, Face.box, Student.id, Student.name, Face.decision)
        .join(Student, Student.id == Face.student_pk)
        .where(Face.photo_id.in_(photos))
    ).all()
    rivals = [(*row[:3], f"{row.name} claims this face too.") for row in claimed] + [
        (*row[:3], _NAMED[row.decision].format(row.name)) for row in named
    ]
    return gone | {
        claim.id: why
        for claim in pointing
        for photo_id, box, student_pk, why in rivals
        if student_pk != claim.student_pk and photo_id == claim.photo_id
        if _same_face(claim.box, box)
    }


_GONE = "The photo has gone, so there is no face to check."
_NAMED = {
    Decision.MATCHED: "This face is marked as {}.",
    Decision.SUGGESTED: "This face may be {}'s.",
}


def _same_face(one: list[int] | None, other: list[int] | None) -> bool:
    return bool(one and other and (holds_centre(one, other) or holds_centre(other, one)))
