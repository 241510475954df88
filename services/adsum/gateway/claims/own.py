"""What a student sees of their attendance. Nothing here names a classmate."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import ColumnElement, select

from adsum.gateway.attendance.rules import BY_DEFAULT, UNSEEN
from adsum.gateway.attendance.tables import Record
from adsum.gateway.claims.schemas import (
    NamelessFace,
    NamelessPhoto,
    OwnAttendance,
    OwnClaim,
    OwnCourse,
    OwnSession,
    OwnSessionDetail,
)
from adsum.gateway.claims.tables import Claim
from adsum.gateway.claims.windows import Window, window
from adsum.gateway.courses.tables import Course
from adsum.gateway.kit.database import now
from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.kit.work import Work
from adsum.gateway.photos.schemas import PREVIEW_SIDE
from adsum.gateway.photos.tables import Face, Photo
from adsum.gateway.reports.counts import counts_by_student
from adsum.gateway.reports.schemas import Tally
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.students.tables import Student


@dataclass(frozen=True)
class Standing:
    """A student's place on one session's register."""

    session: ClassSession
    record: Record | None
    claims: list[Claim]
    window: Window | None

    @property
    def reply(self) -> OwnSession:
        session, verdict = self.session, self.record or UNSEEN
        return OwnSession(
            id=session.id,
            title=session.title,
            starts_at=session.local_start,
            state=session.state,
            status=verdict.status,
            source=verdict.source,
            open_to=self.window.kind if self.window else None,
            open_until=self.window.until if self.window else None,
            claim_state=self.claims[-1].state if self.claims else None,
        )


def own_attendance(work: Work, student: Student) -> OwnAttendance:
    sessions = defaultdict(list)
    for each in _standings(work, student, ClassSession.state != State.CANCELLED):
        if each.session.starts_at <= now() or each.record or each.window:
            sessions[each.session.course_id].append(each.reply)
    theirs = Course.id.in_(select(Membership.course_id).filter_by(student_pk=student.id))
    courses = select(Course).where(theirs).order_by(Course.code, Course.id)
    return OwnAttendance(
        courses=[
            OwnCourse(
                id=course.id,
                code=course.code,
                name=course.name,
                rate=Tally(**counts_by_student(work, course)[student.id]).rate,
                sessions=sessions[course.id],
            )
            for course in work.db.scalars(courses).all()
        ]
    )


def standing_in(work: Work, student: Student, session_id: UUID) -> Standing:
    for standing in _standings(work, student, ClassSession.id == session_id):
        return standing
    raise NotFoundError("There is no such session.")


def own_session(work: Work, standing: Standing) -> OwnSessionDetail:
    course = standing.session.course
    return OwnSessionDetail(
        **dict(standing.reply),
        course_id=course.id,
        course_code=course.code,
        course_name=course.name,
        claim=OwnClaim.model_validate(standing.claims[-1]) if standing.claims else None,
        photos=[_nameless(work, photo) for photo in open_photos(work, standing)],
    )


def open_photos(work: Work, standing: Standing) -> list[Photo]:
    """The one place that decides which class photos a student may see."""
    if standing.window is None:
        return []
    photos = select(Photo).filter_by(session_id=standing.session.id).order_by(Photo.created_at)
    return [photo for photo in work.db.scalars(photos) if photo.viewable]


def open_photo(work: Work, standing: Standing, photo_id: UUID | None) -> Photo:
    for photo in open_photos(work, standing):
        if photo.id == photo_id:
            return photo
    raise NotFoundError("No such photo or face is open to you.")


def _standings(work: Work, student: Student, which: ColumnElement[bool]) -> list[Standing]:
    expected = select(ClassSession.id).join(Membership, membership_covers_session())
    expected = expected.where(Membership.student_pk == student.id).correlate(None)
    theirs = Record.student_pk == student.id
    noted = select(Record.session_id).where(theirs, Record.source.not_in(BY_DEFAULT))
    rows = work.db.execute(
        select(ClassSession, Record)
        .outerjoin(Record, (Record.session_id == ClassSession.id) & theirs)
        .where(which, ClassSession.id.in_(expected.union(noted.correlate(None))))
        .order_by(ClassSession.starts_at, ClassSession.id)
        .execution_options(populate_existing=True)
    ).all()
    claims = defaultdict(list)
    made = select(Claim).filter_by(student_pk=student.id).order_by(Claim.created_at)
    for claim in work.db.scalars(made.execution_options(populate_existing=True)):
        claims[claim.session_id].append(claim)
    settings = work.runtime.settings
    return [
        Standing(
            session,
            record,
            claims[session.id],
            window(settings, session, record, claims[session.id]),
        )
        for session, record in rows
    ]


def _nameless(work: Work, photo: Photo) -> NamelessPhoto:
    url = f"/v1/me/sessions/{photo.session_id}/photos/{photo.id}/image"
    # In order of place, since any other order might tell who was recognised.
    faces = work.db.execute(select(Face.box, Face.id).filter_by(photo_id=photo.id, removed=False))
    return NamelessPhoto(
        id=photo.id,
        width=photo.width,
        height=photo.height,
        preview_url=f"{url}?max_side={PREVIEW_SIDE}",
        image_url=url,
        faces=[NamelessFace(id=key, box=box) for box, key in sorted(faces)],
    )
