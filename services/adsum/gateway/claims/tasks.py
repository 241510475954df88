from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, and_, exists, select

from adsum.gateway.attendance.events import Change, on_records_changed
from adsum.gateway.attendance.rules import BY_DEFAULT, Status
from adsum.gateway.attendance.service import count_pending
from adsum.gateway.attendance.tables import Record
from adsum.gateway.claims.letters import tell_of_absence
from adsum.gateway.claims.tables import Claim, ClaimKind, ClaimState
from adsum.gateway.claims.windows import dispute_deadline
from adsum.gateway.kit.database import lock_all, now
from adsum.gateway.kit.jobs import task
from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.roster.expected import membership_covers_session
from adsum.gateway.roster.tables import Membership
from adsum.gateway.sessions.tables import ClassSession, State
from adsum.gateway.settings import GatewaySettings
from adsum.gateway.students.tables import Student

# An older session is being imported or tidied up, and is no news to its students.
_RECENT = timedelta(days=14)


@on_records_changed
def _queue_absence_mail(work: Work, changes: Sequence[Change]) -> None:
    settings = work.runtime.settings
    if settings.absence_mail:
        for session_id in {each.session_id for each in changes if each.status == Status.ABSENT}:
            delay = 60 * settings.absence_mail_minutes
            work.runtime.jobs.enqueue(work, tell_absentees, str(session_id), delay=delay)


@task("tell_absentees")
def tell_absentees(runtime: Runtime, session_id: str) -> None:
    """Not while a photo is pending, as it may yet find them."""
    with runtime.work() as work:
        held = ClassSession.id == UUID(session_id), ClassSession.state != State.CANCELLED
        for session in lock_all(work.db, ClassSession, *held):
            if count_pending(work, session):
                return
            absentees = work.db.execute(
                select(Record, Student)
                .join(Student, Student.id == Record.student_pk)
                .where(Record.session_id == session.id, _to_be_told(runtime.settings))
            )
            for record, student in absentees.all():
                assert record.absent_since
                record.told_at = now()
                until = dispute_deadline(runtime.settings, record.absent_since)
                tell_of_absence(work, session, student, until)


@task("catch_up_on_absentees", cron="*/5 * * * *")
def catch_up_on_absentees(runtime: Runtime) -> None:
    if runtime.settings.absence_mail:
        with runtime.work() as work:
            waiting = select(Record.session_id).where(_to_be_told(runtime.settings)).distinct()
            sessions = work.db.scalars(waiting).all()
        for session_id in sessions:
            tell_absentees(runtime, str(session_id))


def _to_be_told(settings: GatewaySettings) -> ColumnElement[bool]:
    # One who has picked their face in a round is waiting for the teacher.
    asked = exists().where(
        Claim.session_id == Record.session_id,
        Claim.student_pk == Record.student_pk,
        (Claim.kind == ClaimKind.DISPUTE) | (Claim.state == ClaimState.OPEN),
    )
    # The roster may have been corrected since the session was closed.
    expected = exists().where(
        Membership.student_pk == Record.student_pk, membership_covers_session()
    )
    concerns_them = exists().where(
        ClassSession.id == Record.session_id,
        ClassSession.starts_at > now() - _RECENT,
        Record.source.not_in(BY_DEFAULT) | expected.correlate(Record, ClassSession),
    )
    return and_(
        Record.absent_since > now() - timedelta(days=settings.dispute_days),
        Record.absent_since <= now() - timedelta(minutes=settings.absence_mail_minutes),
        Record.told_at.is_(None),
        ~asked,
        concerns_them,
    )
