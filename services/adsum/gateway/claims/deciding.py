"""A teacher accepts or declines."""

from collections.abc import Collection, Sequence
from uuid import UUID

from sqlalchemy import select

from adsum.gateway.attendance.rules import ATTENDED, Status
from adsum.gateway.attendance.tables import Record
from adsum.gateway.claims.conflicts import conflicts
from adsum.gateway.claims.letters import tell_of_decision
from adsum.gateway.claims.schemas import AcceptBody, AcceptedReply, ClaimReply, OwnClaim, Skipped
from adsum.gateway.claims.tables import Claim, ClaimState
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.problems import ConflictError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.tables import Face
from adsum.gateway.review.steps import Editing, step
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.tables import Student
from adsum.gateway.templates.portraits import portrayed


def accept(work: Work, claim: Claim, body: AcceptBody) -> None:
    """Also one that is in conflict: the face then leaves whoever had it."""
    with step(work, claim.session, f"Accept a {claim.kind}") as editing:
        _hold(work, claim)
        _grant(work, editing, claim, body.status)
        _close(work, editing, claim, ClaimState.ACCEPTED, body.answer)


def decline(work: Work, claim: Claim, answer: str) -> None:
    with step(work, claim.session, f"Decline a {claim.kind}") as editing:
        _hold(work, claim)
        _close(work, editing, claim, ClaimState.DECLINED, answer)


def accept_all(work: Work, session: ClassSession, ids: Collection[UUID]) -> AcceptedReply:
    with step(work, session, "Accept claims") as editing:
        claims = lock_all(work.db, Claim, Claim.session_id == session.id, Claim.id.in_(ids))
        problems = dict.fromkeys(ids, "It has been withdrawn or changed.")
        contested = conflicts(work, claims)
        for claim in claims:
            if problem := _obstacle(work, claim) or contested.get(claim.id):
                problems[claim.id] = problem
            else:
                del problems[claim.id]
                _grant(work, editing, claim, None)
                _close(work, editing, claim, ClaimState.ACCEPTED, "")
    skipped = [Skipped(id=key, problem=problem) for key, problem in problems.items()]
    return AcceptedReply(accepted=editing.difference.claims, skipped=skipped)


def claim_replies(work: Work, claims: Sequence[Claim]) -> list[ClaimReply]:
    contested = conflicts(work, claims)
    owners = select(Student.id).where(Student.id.in_({claim.student_pk for claim in claims}))
    students = portrayed(work, owners)
    faces = select(Face.id, Face.tile).where(Face.id.in_({claim.face_id for claim in claims}))
    tiles: dict[UUID | None, int] = {row.id: row.tile for row in work.db.execute(faces)}
    return [
        ClaimReply(
            **dict(OwnClaim.model_validate(claim)),
            **dict(students[claim.student_pk]),
            course_id=claim.course_id,
            course_code=claim.session.course.code,
            starts_at=claim.session.local_start,
            tile=tiles.get(claim.face_id),
            conflict=contested.get(claim.id),
        )
        for claim in claims
    ]


def _hold(work: Work, claim: Claim) -> None:
    work.lock(claim)
    if problem := _obstacle(work, claim):
        raise ConflictError(problem)


def _obstacle(work: Work, claim: Claim) -> str | None:
    if claim.state != ClaimState.OPEN:
        return f"It has already been {claim.state}."
    if work.caller.is_student(claim.student_pk):
        return "It is your own, so someone else must decide it."
    return None


def _grant(work: Work, editing: Editing, claim: Claim, status: Status | None) -> None:
    if claim.photo_id and claim.box:
        faces = editing.faces(claim.photo_id)
        face = faces.faces.get(claim.face_id) if claim.face_id else None
        faces.name(face if face and not face.removed else faces.draw(claim.box), claim.student_pk)
    elif not _attended(work, claim):
        # Only a reason; or the photo has gone, and the teacher takes the student's word.
        status = status or (Status.PRESENT if claim.was_there else Status.EXCUSED)
    if status:
        editing.mark(claim.student_pk, status)


def _attended(work: Work, claim: Claim) -> bool:
    """They may have been found, or marked, while the claim waited."""
    record = work.db.get(Record, (claim.session_id, claim.student_pk))
    return record is not None and record.status in ATTENDED


def _close(work: Work, editing: Editing, claim: Claim, state: ClaimState, answer: str) -> None:
    claim.state, claim.answer = state, answer
    claim.decided_by, claim.decided_at = work.caller.name, now()
    editing.difference.claims.append(claim.id)
    tell_of_decision(work, claim)
