"""Every correction of a session is a step, which notes what it changed so that it can be undone."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel
from sqlalchemy import select

from adsum.gateway.attendance.register import settle, write_mark
from adsum.gateway.attendance.rules import Mark, Status
from adsum.gateway.attendance.tables import Record
from adsum.gateway.kit.database import now
from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.naming import PhotoFaces
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.review.tables import Step
from adsum.gateway.sessions.service import lock_for_attendance
from adsum.gateway.sessions.tables import ClassSession
from adsum.vision.matching import Decision


class FaceState(BaseModel):
    """What people have said of a face, and nothing that the model has."""

    removed: bool = False
    student_pk: int | None = None
    counts: bool = False
    people: list[str] = []
    at: datetime | None = None

    @classmethod
    def of(cls, face: Face) -> FaceState:
        if face.decided_at is None:
            return cls(removed=face.removed)
        counts = face.decision == Decision.MATCHED
        return cls(
            student_pk=face.student_pk, counts=counts, people=face.decided_by, at=face.decided_at
        )


class Edit[State](BaseModel):
    before: State
    after: State


class Difference(BaseModel):
    # By photo, then by face.
    faces: dict[UUID, dict[UUID, Edit[FaceState]]] = {}
    # By student.
    marks: dict[int, Edit[Mark | None]] = {}
    # The claims that it accepted or declined.
    claims: list[UUID] = []


class Editing:
    """Holds a session's lock, and gathers the changes that are made under it."""

    def __init__(self, work: Work, session: ClassSession) -> None:
        lock_for_attendance(work, session)
        self._work, self.session = work, session
        self._photos: dict[UUID, PhotoFaces] = {}
        self._faces_before: dict[UUID, FaceState] = {}
        self.difference = Difference()

    def faces(self, photo_id: UUID) -> PhotoFaces:
        if photo_id not in self._photos:
            if (photo := self._work.db.get(Photo, photo_id)) is None:
                raise NotFoundError("There is no such photo.")
            held = self._photos[photo_id] = PhotoFaces(self._work, photo)
            self._faces_before |= {key: FaceState.of(face) for key, face in held.faces.items()}
        return self._photos[photo_id]

    def mark(self, student_pk: int, status: Status | None) -> None:
        """Mark a student by hand, or with None take the mark back."""
        self.put_mark(student_pk, Mark(status, now()) if status else None)

    def put_mark(self, student_pk: int, mark: Mark | None) -> None:
        before = self.mark_of(student_pk)
        write_mark(self._work, self.session, student_pk, mark)
        if mark != before:
            self.difference.marks[student_pk] = Edit[Mark | None](before=before, after=mark)

    def mark_of(self, student_pk: int) -> Mark | None:
        record = self._work.db.get(Record, (self.session.id, student_pk))
        return record.by_hand if record else None

    def save(self) -> None:
        for photo_id, held in self._photos.items():
            held.save()
            for key, face in held.faces.items():
                before = self._faces_before.get(key) or FaceState(removed=True)
                if (after := FaceState.of(face)) != before:
                    edits = self.difference.faces.setdefault(photo_id, {})
                    edits[key] = Edit[FaceState](before=before, after=after)
        if self.difference.marks:
            settle(self._work, self.session, list(self.difference.marks))


@contextmanager
def step(work: Work, session: ClassSession, action: str) -> Iterator[Editing]:
    editing = Editing(work, session)
    yield editing
    editing.save()
    if editing.difference != Difference():
        difference = editing.difference.model_dump(mode="json")
        who = work.caller.id
        work.add(Step(session_id=session.id, made_by=who, action=action, difference=difference))


def last_step(work: Work, session: ClassSession) -> Step | None:
    """The caller's own: a teacher never undoes a colleague's work by accident."""
    own = select(Step).filter_by(session_id=session.id, made_by=work.caller.id)
    return work.db.scalar(own.order_by(Step.id.desc()).limit(1))
