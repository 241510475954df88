from sqlalchemy import func, select, union

from adsum.gateway.attendance.rules import BY_DEFAULT, UNSEEN, Source, Status
from adsum.gateway.attendance.schemas import RecordReply, RegisterReply
from adsum.gateway.attendance.tables import Record
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.tables import Face, Photo, PhotoState
from adsum.gateway.review.steps import step
from adsum.gateway.roster.expected import expected_at
from adsum.gateway.roster.service import find_member
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.tables import Student
from adsum.gateway.videos.tables import Video
from adsum.vision.matching import Decision


def read_register(work: Work, session: ClassSession) -> RegisterReply:
    """Everyone expected, and anyone else who was seen or marked, such as a guest from a section."""
    in_session = Record.session_id == session.id
    noted = select(Record.student_pk).where(in_session, Record.source.not_in(BY_DEFAULT))
    suggested = (
        select(Face.student_pk)
        .join(Face.photo)
        .where(Photo.session_id == session.id, Face.decision == Decision.SUGGESTED)
    )
    # One person has named such a guest, and a second has yet to confirm it.
    named = suggested.where(Face.decided_at.is_not(None))
    rows = work.db.execute(
        select(Student.id, Student.student_id, Student.name, Record.status, Record.source)
        .outerjoin(Record, in_session & (Record.student_pk == Student.id))
        .where(Student.id.in_(union(expected_at(session), noted, named)))
        .order_by(Student.student_id)
    )
    records = {row.id: _reply(*row[1:]) for row in rows}
    unmarked = {pk for pk, record in records.items() if record.source in BY_DEFAULT}
    waiting = unmarked.intersection(work.db.scalars(suggested))
    return RegisterReply(
        state=session.state,
        open_suggestions=len(waiting),
        pending_photos=count_pending(work, session),
        records=[*records.values()],
    )


def count_pending(work: Work, session: ClassSession) -> int:
    photos = select(func.count(Photo.id)).filter_by(session_id=session.id, state=PhotoState.PENDING)
    videos = select(func.count(Video.id)).filter_by(session_id=session.id, finished_at=None)
    return sum(work.db.scalars(photos.union_all(videos)))


def mark(work: Work, session: ClassSession, student_id: str, status: Status | None) -> RecordReply:
    student = find_member(work, session.course_id, student_id)
    with step(work, session, f"Mark as {status}" if status else "Take back a mark") as editing:
        editing.mark(student.id, status)
    record = work.db.get_one(Record, (session.id, student.id))
    return _reply(student.student_id, student.name, record.status, record.source)


def _reply(student_id: str, name: str, status: Status | None, source: Source | None) -> RecordReply:
    return RecordReply(
        student_id=student_id,
        name=name,
        status=status or UNSEEN.status,
        source=source or UNSEEN.source,
    )
