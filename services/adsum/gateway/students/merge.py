"""Makes two records of one person into one."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from adsum.gateway.accounts.students import forget_student
from adsum.gateway.attendance.events import Change
from adsum.gateway.attendance.log import log_changes, log_deletions
from adsum.gateway.attendance.register import settle
from adsum.gateway.attendance.rules import ATTENDED, UNSEEN, Mark
from adsum.gateway.attendance.tables import Record
from adsum.gateway.claims.tables import Claim, ClaimState
from adsum.gateway.kit.database import Table, lock_all, now
from adsum.gateway.kit.problems import ConflictError, InvalidError
from adsum.gateway.kit.work import Work
from adsum.gateway.leave.service import apply_leave
from adsum.gateway.photos.tables import Face
from adsum.gateway.review.tables import Step
from adsum.gateway.roster.tables import Alias, Membership
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.aliases import System
from adsum.gateway.students.consent import erase_face_data
from adsum.gateway.students.names import same_email
from adsum.gateway.students.tables import Consent, Student
from adsum.vision.matching import Decision


def merge_students(work: Work, kept: Student, duplicate: Student) -> None:
    if kept.id == duplicate.id:
        raise InvalidError("duplicate_id: a student cannot be merged into themselves")
    db, both = work.db, (kept.id, duplicate.id)
    courses = sa.select(Membership.course_id).where(Membership.student_pk.in_(both))
    in_courses = ClassSession.course_id.in_(db.scalars(courses).all())
    sessions = {session.id: session for session in lock_all(db, ClassSession, in_courses)}
    if len(lock_all(db, Student, Student.id.in_(both))) < 2:
        raise ConflictError("One of the two was deleted just now.")

    _keep_one_face_a_photo(work, both)
    _end_doubled_memberships(work, both)
    _keep_one_open_claim(work, kept, duplicate)
    shared = _combine_records(work, kept, duplicate)
    consents = _latest_consent(work, kept, duplicate)
    # An undo would name a student who is gone.
    theirs = sa.select(Membership.course_id).filter_by(student_pk=duplicate.id)
    affected = sa.select(ClassSession.id).where(ClassSession.course_id.in_(theirs))
    db.execute(sa.delete(Step).where(Step.session_id.in_(affected)))
    if kept.email and not same_email(kept.email, duplicate.email):
        forget_student(work, duplicate)
    db.flush()
    for column in columns_naming_students():
        _repoint(work, column, duplicate.id, kept.id)
    db.expire_all()

    kept.email, kept.consents = kept.email or duplicate.email, consents
    if not consents:
        erase_face_data(work, kept)
    # So that a roster which still has the old id does not bring the duplicate back.
    db.execute(sa.delete(Alias).filter_by(system=System.MERGED, value=duplicate.student_id))
    db.add(Alias(student_pk=kept.id, system=System.MERGED, value=duplicate.student_id))
    db.delete(duplicate)
    for record in shared:
        settle(work, sessions[record.session_id], [kept.id])
    apply_leave(work, in_courses)


def columns_naming_students() -> Iterator[sa.Column[Any]]:
    """Every feature's, so that a new table is merged without a word about it here."""
    for table in Table.metadata.sorted_tables:
        yield from (
            key.parent for key in table.foreign_keys if key.column is Student.__table__.c.id
        )


def _repoint(work: Work, column: sa.Column[Any], old: int, new: int) -> None:
    """Where a table allows a student only one such row, the kept student's stays."""
    table, twin = column.table, column.table.alias()
    uniques: list[Any] = [
        *(c for c in table.constraints if isinstance(c, sa.UniqueConstraint)),
        *(index for index in table.indexes if index.unique),
        table.primary_key,
    ]
    for unique in uniques:
        if unique.columns.contains_column(column):
            same = (twin.c[each.name] == each for each in unique.columns if each is not column)
            clashes = sa.exists().where(twin.c[column.name] == new, *same)
            work.db.execute(sa.delete(table).where(column == old, clashes))
    work.db.execute(sa.update(table).where(column == old).values({column: new}))


def _combine_records(work: Work, kept: Student, duplicate: Student) -> list[Record]:
    """Gives the kept student's records in the sessions where both have one."""
    own = {
        r.session_id: r for r in work.db.scalars(sa.select(Record).filter_by(student_pk=kept.id))
    }
    log_deletions(work, Record.student_pk == duplicate.id)
    shared, moved = [], []
    for other in work.db.scalars(sa.select(Record).filter_by(student_pk=duplicate.id)):
        if record := own.get(other.session_id):
            shared.append(record)
            marks = [mark for mark in (record.by_hand, other.by_hand) if mark]
            record.mark, record.marked_at = max(marks, key=_worth, default=(None, None))
        else:
            change = Change(other.session_id, kept.id, UNSEEN.status, other.status, other.source)
            moved.append(change)
    log_changes(work, moved)
    return shared


def _worth(mark: Mark) -> tuple[bool, datetime]:
    # A teacher who sees one person listed twice marks one of the two absent.
    return mark.status in ATTENDED, mark.at


def _keep_one_face_a_photo(work: Work, both: tuple[int, int]) -> None:
    named = sa.select(Face).where(Face.student_pk.in_(both) | Face.proposed_pk.in_(both))
    faces = work.db.scalars(named).all()
    shown: dict[UUID, Face] = {}
    proposed: dict[UUID, Face] = {}
    for face in sorted(faces, key=lambda face: (not face.decided_at, -face.score)):
        if face.student_pk in both and shown.setdefault(face.photo_id, face) is not face:
            if face.decided_at:
                raise ConflictError(
                    "A teacher has named a face for each of them in one photo, so they seem to be "
                    f"two people. If not, clear one of those faces in the photo {face.photo_id}."
                )
            face.show(None, Decision.UNKNOWN, 0)
        if face.proposed_pk in both and proposed.setdefault(face.photo_id, face) is not face:
            face.propose(None, Decision.UNKNOWN, 0)


def _end_doubled_memberships(work: Work, both: tuple[int, int]) -> None:
    standing = sa.select(Membership).filter_by(removed_at=None, dropped_on=None)
    places = set()
    for held in work.db.scalars(
        standing.where(Membership.student_pk.in_(both)).order_by(Membership.created_at)
    ):
        place = held.course_id, held.section_id, held.added_on
        if place in places:
            held.removed_at = now()
        places.add(place)


def _keep_one_open_claim(work: Work, kept: Student, duplicate: Student) -> None:
    is_open = Claim.state == ClaimState.OPEN
    own = sa.select(Claim.session_id).where(Claim.student_pk == kept.id, is_open)
    doubled = is_open, Claim.session_id.in_(work.db.scalars(own).all())
    work.db.execute(sa.delete(Claim).filter_by(student_pk=duplicate.id).where(*doubled))


def _latest_consent(work: Work, kept: Student, duplicate: Student) -> bool:
    """What was said last holds, under either record. Staff never undo the student's own refusal."""
    said = sa.select(Consent).where(Consent.student_pk.in_([kept.id, duplicate.id]))
    history = work.db.scalars(said.order_by(Consent.id)).all()
    own = [entry for entry in history if entry.by_student]
    if not history or (own and not own[-1].granted):
        return False
    return (kept if history[-1].student_pk == kept.id else duplicate).consents
