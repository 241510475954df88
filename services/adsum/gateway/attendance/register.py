"""Keeps a session's records equal to what the rules make of the evidence."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import select

from adsum.gateway.attendance.events import Change
from adsum.gateway.attendance.log import log_changes
from adsum.gateway.attendance.rules import UNSEEN, Evidence, Mark, Sighting, Status, verdict
from adsum.gateway.attendance.tables import Record
from adsum.gateway.kit.database import now
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.tables import Leave, leave_covers_session
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.roster.expected import expected_at
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.vision.matching import Decision


def write_mark(work: Work, session: ClassSession, student_pk: int, mark: Mark | None) -> None:
    """The session must be locked, and the student settled afterwards."""
    record = work.db.get(Record, (session.id, student_pk)) or _unseen(work, session, student_pk)
    record.mark, record.marked_at = mark or (None, None)


def settle(
    work: Work,
    session: ClassSession,
    students: Collection[int] | None = None,
    photo: Photo | None = None,
) -> None:
    """Work out these students' records afresh, or everyone's. The session must be locked.

    `photo` is the one whose faces have just changed, for the log.
    """
    db = work.db
    stored = select(Record).filter_by(session_id=session.id)
    if students is not None:
        stored = stored.where(Record.student_pk.in_(students))
    records = {record.student_pk: record for record in db.scalars(stored)}
    expected = set(db.scalars(expected_at(session)))
    sightings = _sightings(work, session)
    on_leave = expected.intersection(_on_leave(work, session))
    grace = session.course.grace_minutes
    late_after = None if grace is None else session.starts_at + timedelta(minutes=grace)

    changes = []
    for student in sorted({*expected, *records, *sightings} if students is None else students):
        record = records.get(student)
        closed = session.state == State.CLOSED and student in expected
        mark = record.by_hand if record else None
        status, source, sighting = verdict(
            Evidence(mark, sightings[student], student in on_leave, closed, late_after)
        )
        before = record or UNSEEN
        if (status, source) != (before.status, before.source):
            origin = sighting[:2] if sighting else (photo.id, photo.model_id) if photo else ()
            changes.append(Change(session.id, student, before.status, status, source, *origin))
            record = record or _unseen(work, session, student)
            if status != record.status:
                record.absent_since = now() if status == Status.ABSENT else None
            record.status, record.source = status, source
    log_changes(work, changes)


def _unseen(work: Work, session: ClassSession, student_pk: int) -> Record:
    record = Record(
        session_id=session.id, student_pk=student_pk, status=UNSEEN.status, source=UNSEEN.source
    )
    work.db.add(record)
    return record


def _sightings(work: Work, session: ClassSession) -> defaultdict[int, list[Sighting]]:
    matched = (
        select(Face.student_pk, Photo.id, Photo.model_id, Photo.taken_at, Face.decided_at)
        .join(Face.photo)
        .where(Photo.session_id == session.id, Face.decision == Decision.MATCHED)
        .order_by(Photo.created_at)
    )
    sightings = defaultdict(list)
    for student, photo_id, model_id, taken_at, decided_at in work.db.execute(matched):
        if student is not None:
            sightings[student].append(Sighting(photo_id, model_id, taken_at, decided_at))
    return sightings


def _on_leave(work: Work, session: ClassSession) -> Collection[int]:
    covering = select(Leave.student_pk).join(ClassSession, leave_covers_session())
    return work.db.scalars(covering.where(ClassSession.id == session.id)).all()
