"""A student makes a claim or a dispute. It changes nothing until a teacher accepts it."""

from uuid import UUID

from sqlalchemy import delete

from adsum.gateway.claims.own import Standing, open_photo, standing_in
from adsum.gateway.claims.schemas import ClaimBody
from adsum.gateway.claims.tables import Claim, ClaimKind, ClaimState
from adsum.gateway.kit.problems import ConflictError, InvalidError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.naming import PhotoFaces, fit_box
from adsum.gateway.photos.tables import Face
from adsum.gateway.students.tables import Student


def make_claim(work: Work, student: Student, session_id: UUID, body: ClaimBody) -> Claim:
    """It replaces their open one under a new id, so a teacher accepts only what they have seen."""
    withdraw_claim(work, student, session_id)
    standing = standing_in(work, student, session_id)
    if standing.window is None:
        raise ConflictError("This session is not open to a claim or a dispute. Ask your teacher.")
    claim = Claim(session_id=session_id, student_pk=student.id, kind=standing.window.kind)
    claim.reason, claim.was_there = body.reason, bool(body.face_id or body.box)
    if claim.was_there:
        _point(work, claim, standing, body)
    elif claim.kind == ClaimKind.CLAIM:
        raise InvalidError("Pick your face, or draw round it.")
    return work.add(claim)


def withdraw_claim(work: Work, student: Student, session_id: UUID) -> None:
    work.lock(standing_in(work, student, session_id).session)
    theirs = delete(Claim).filter_by(session_id=session_id, student_pk=student.id)
    work.db.execute(theirs.filter_by(state=ClaimState.OPEN))


def _point(work: Work, claim: Claim, standing: Standing, body: ClaimBody) -> None:
    if body.box:
        photo = open_photo(work, standing, body.photo_id)
        claim.box = fit_box(photo, body.box)
        face = PhotoFaces(work, photo).at(claim.box)
    else:
        face = work.db.get(Face, body.face_id)
        photo = open_photo(work, standing, face.photo_id if face and not face.removed else None)
    claim.photo_id = photo.id
    if face:
        claim.face_id, claim.box = face.id, face.box
