"""Claims that a teacher must look at one by one."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select

from adsum.gateway.claims.tables import Claim, ClaimState
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.naming import SAME_FACE
from adsum.gateway.photos.tables import Face
from adsum.gateway.students.tables import Student
from adsum.vision.boxes import overlap
from adsum.vision.matching import Decision


def conflicts(work: Work, claims: Sequence[Claim]) -> dict[UUID, str]:
    """Of these claims, the open ones whose face may be someone else's, and why."""
    pointing = [claim for claim in claims if claim.state == ClaimState.OPEN and claim.box]
    photos = {claim.photo_id for claim in pointing}
    claimed = work.db.execute(
        select(Claim.photo_id, Claim.face_id, Claim.box, Student.id, Student.name)
        .join(Claim.student)
        .where(Claim.photo_id.in_(photos), Claim.state == ClaimState.OPEN)
    ).all()
    named = work.db.execute(
        select(Face.photo_id, Face.id, Face.box, Student.id, Student.name, Face.decision)
        .join(Student, Student.id == Face.student_pk)
        .where(Face.photo_id.in_(photos))
    ).all()
    rivals = [(*row[:4], f"{row.name} claims this face too.") for row in claimed] + [
        (*row[:4], _NAMED[row.decision].format(row.name)) for row in named
    ]
    return {
        claim.id: why
        for claim in pointing
        for photo_id, face_id, box, student_pk, why in rivals
        if student_pk != claim.student_pk and photo_id == claim.photo_id
        if _same_face(claim, face_id, box)
    }


_NAMED = {
    Decision.MATCHED: "This face is marked as {}.",
    Decision.SUGGESTED: "This face may be {}'s.",
}


def _same_face(claim: Claim, face_id: UUID | None, box: list[int] | None) -> bool:
    if claim.face_id and face_id:
        return claim.face_id == face_id
    return bool(claim.box and box and overlap(claim.box, box) >= SAME_FACE)
