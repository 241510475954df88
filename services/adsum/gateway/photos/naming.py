"""A person's decisions about faces. Each is made within a `review.steps.step`."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from uuid import UUID

from sqlalchemy import delete

from adsum.gateway.attendance.register import settle
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.problems import ConflictError, InvalidError, NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.learning import try_to_learn
from adsum.gateway.photos.scan import MAX_FACES
from adsum.gateway.photos.tables import Face, Photo, PhotoState
from adsum.gateway.photos.views import require_kept
from adsum.gateway.templates.tables import Template
from adsum.vision.boxes import holds_centre, overlap
from adsum.vision.matching import NOBODY, Decision

MIN_BOX_SIDE = 4
# A box that overlaps a known face this much is that face.
SAME_FACE = 0.5


class PhotoFaces:
    """One photo's faces, held so that people's decisions keep a student to one of them.

    The session must be locked. `save` brings the register and the templates in step.
    """

    def __init__(self, work: Work, photo: Photo) -> None:
        work.lock(photo)
        self._work, self.photo = work, photo
        self.faces = {face.id: face for face in lock_all(work.db, Face, Face.photo_id == photo.id)}
        self._students: set[int | None] = set()
        self._changed: set[UUID] = set()

    def face(self, face_id: UUID) -> Face:
        require_kept(self.photo)
        if face_id not in self.faces or self.faces[face_id].removed:
            raise NotFoundError("There is no such face.")
        return self.faces[face_id]

    def name(self, face: Face, student_pk: int | None) -> None:
        """Name, confirm or clear a face. The student's name comes off any other face."""
        if other := self.bearing(student_pk, but=face):
            self.name(other, None)
        caller, agrees = self._work.caller, face.student_pk == student_pk
        # Someone's keys are that same person.
        me = str(caller.account_id or "admin key")
        people = sorted({*face.decided_by, me}) if agrees else [me]
        enough = len(people) >= self._work.runtime.settings.confirmations_needed
        counts = enough or (agrees and face.decision == Decision.MATCHED)
        self.decide(face, student_pk, counts, people, now())

    def decide(
        self, face: Face, student_pk: int | None, counts: bool, people: list[str], at: datetime
    ) -> None:
        self.blank(face)
        face.decided_by, face.decided_at = people, at
        if student_pk:
            face.show(student_pk, Decision.MATCHED if counts else Decision.SUGGESTED, 1)
            face.to_learn = counts
            self._students.add(student_pk)

    def revert(self, face: Face) -> None:
        """Go back to what the model said, unless that student has another face by now."""
        self.blank(face)
        if face.proposed_pk and not self.bearing(face.proposed_pk, but=face):
            face.show(face.proposed_pk, face.proposed_decision, face.proposed_score)
            self._students.add(face.student_pk)

    def blank(self, face: Face) -> None:
        self._changed.add(face.id)
        self._students.add(face.student_pk)
        face.decided_by, face.decided_at, face.to_learn = [], None, False
        face.show(*NOBODY)

    def draw(self, drawn: Sequence[float]) -> Face:
        box = fit_box(self.photo, drawn)
        if known := self.at(box):
            return known
        if len(self.faces) >= 2 * MAX_FACES:
            raise ConflictError(f"A photo holds {2 * MAX_FACES} faces at most.")
        face = Face(photo_id=self.photo.id, tile=len(self.faces), box=box, landmarks=[], drawn=True)
        face.show(*NOBODY)
        face.propose(*NOBODY)
        self.faces[self._work.add(face).id] = face
        return face

    def remove(self, face: Face) -> None:
        if not face.drawn:
            raise ConflictError("Only a drawn face can be deleted. Name this one as nobody.")
        self.blank(face)
        face.removed = True

    def at(self, box: Sequence[int]) -> Face | None:
        """The only known face that the box loosely rings, or the one that it is on."""
        shown = [face for face in self.faces.values() if not face.removed]
        inside = [face for face in shown if holds_centre(box, face.box)]
        if len(inside) == 1 and holds_centre(inside[0].box, box):
            return inside[0]
        best = max(shown, key=lambda face: overlap(face.box, box), default=None)
        return best if best and overlap(best.box, box) >= SAME_FACE else None

    def bearing(self, student_pk: int | None, but: Face) -> Face | None:
        """Another face that bears this student's name."""
        others = (face for face in self.faces.values() if face is not but and student_pk)
        return next((face for face in others if face.student_pk == student_pk), None)

    def save(self) -> None:
        work = self._work
        if self._changed:
            work.db.execute(delete(Template).where(Template.face_id.in_(self._changed)))
            settle(work, self.photo.session, {pk for pk in self._students if pk}, self.photo)
        if any(self.faces[face_id].to_learn for face_id in self._changed):
            work.after_commit.append(partial(try_to_learn, work.runtime, self.photo.id))


def fit_box(photo: Photo, drawn: Sequence[float]) -> list[int]:
    """The part of a drawn box that lies on the photo, in whole pixels."""
    require_kept(photo)
    if photo.state != PhotoState.DONE:
        raise ConflictError(f"No face can be drawn on a photo that is {photo.state}.")
    x, y, width, height = drawn
    left, top = max(round(x), 0), max(round(y), 0)
    right, bottom = min(round(x + width), photo.width), min(round(y + height), photo.height)
    if min(right - left, bottom - top) < MIN_BOX_SIDE:
        raise InvalidError(
            f"box: it must cover at least {MIN_BOX_SIDE} pixels each way of the photo, "
            f"which is {photo.width} by {photo.height}."
        )
    return [left, top, right - left, bottom - top]
