"""Takes back a step, but for what anyone has changed again since."""

from uuid import UUID

from sqlalchemy import select

from adsum.gateway.claims.tables import Claim, ClaimState
from adsum.gateway.kit.problems import ConflictError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.naming import PhotoFaces
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.review.schemas import UndoReply
from adsum.gateway.review.steps import Difference, Edit, Editing, FaceState, last_step
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.tables import Student


def undo(work: Work, session: ClassSession) -> UndoReply:
    editing = Editing(work, session)
    if (last := last_step(work, session)) is None:
        raise ConflictError("You have nothing to undo in this session.")
    difference, outcomes = Difference.model_validate(last.difference), []
    for photo_id, edits in difference.faces.items():
        photo = work.db.get(Photo, photo_id)
        kept = photo is not None and not photo.purged
        outcomes.append(kept and _restore_faces(work, editing.faces(photo_id), edits))
    for student_pk, edit in difference.marks.items():
        outcomes.append(editing.mark_of(student_pk) == edit.after and _exists(work, student_pk))
        if outcomes[-1]:
            editing.put_mark(student_pk, edit.before)
    outcomes += [_reopen(work, claim_id) for claim_id in difference.claims]
    editing.save()
    work.db.delete(last)
    return UndoReply(action=last.action, complete=all(outcomes))


def _restore_faces(work: Work, held: PhotoFaces, edits: dict[UUID, Edit[FaceState]]) -> bool:
    untouched = {
        held.faces[key]: edit.before
        for key, edit in edits.items()
        if FaceState.of(held.faces[key]) == edit.after
    }
    # The names come off first, as each may be going back to another of these faces.
    for face in untouched:
        held.blank(face)
    # People's decisions go back before the model's, which yield to them.
    in_turn = sorted(untouched.items(), key=lambda pair: pair[1].at is None)
    restored = [_restore_face(work, held, face, before) for face, before in in_turn]
    return all(restored) and len(untouched) == len(edits)


def _restore_face(work: Work, held: PhotoFaces, face: Face, before: FaceState) -> bool:
    face.removed = before.removed
    if before.at is None:
        held.revert(face)
        return True
    student_pk = before.student_pk
    free = not student_pk or (_exists(work, student_pk) and not held.bearing(student_pk, but=face))
    held.decide(face, student_pk if free else None, before.counts, before.people, before.at)
    return free


def _reopen(work: Work, claim_id: UUID) -> bool:
    if (claim := work.db.get(Claim, claim_id)) is None:
        return False
    same = select(Claim).filter_by(session_id=claim.session_id, student_pk=claim.student_pk)
    if work.db.scalar(same.filter_by(state=ClaimState.OPEN)):
        return False
    claim.state, claim.answer, claim.decided_by, claim.decided_at = ClaimState.OPEN, "", None, None
    return True


def _exists(work: Work, student_pk: int) -> bool:
    return work.db.get(Student, student_pk) is not None
