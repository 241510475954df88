"""The emails that tell a student of an absence, and of what became of their dispute."""

from datetime import datetime

from adsum.gateway.accounts.codes import emailed_link
from adsum.gateway.claims.tables import Claim, ClaimKind, ClaimState
from adsum.gateway.kit.work import Work
from adsum.gateway.mail.outbox import send_mail
from adsum.gateway.sessions.tables import ClassSession
from adsum.gateway.students.tables import Student


def tell_of_absence(work: Work, session: ClassSession, student: Student, until: datetime) -> None:
    text = (
        f"You were marked absent from {_describe(session)}.\n\n"
        "If you were there, pick your face in the class photo or draw round it. If you had a "
        "reason to be away, give it. Your teacher then decides. You have until "
        f"{_when(until.astimezone(session.course.zone))}."
    )
    _write(work, session, student, "you were marked absent", text)


def tell_of_decision(work: Work, claim: Claim) -> None:
    """A whole class's accepted claims need no email."""
    if (claim.kind, claim.state) != (ClaimKind.CLAIM, ClaimState.ACCEPTED):
        text = f"Your {claim.kind} about {_describe(claim.session)} was {claim.state}."
        if claim.answer:
            text += f"\n\nYour teacher wrote:\n\n{claim.answer}"
        _write(work, claim.session, claim.student, f"your {claim.kind} was {claim.state}", text)


def _write(work: Work, session: ClassSession, student: Student, subject: str, text: str) -> None:
    if student.email:
        link = emailed_link(work, student.email, next=f"/me/sessions/{session.id}")
        text += f"\n\n{link}\n\nThis link signs you in, so do not pass it on.\n"
        send_mail(work, student.email, f"{session.course.code}: {subject}", text)


def _describe(session: ClassSession) -> str:
    return f"{session.course.name} on {_when(session.local_start)}"


def _when(moment: datetime) -> str:
    return f"{moment:%A} {moment.day} {moment:%B %Y at %H:%M}"
