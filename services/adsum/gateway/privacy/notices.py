"""The versions of the notice."""

from sqlalchemy import select, update

from adsum.gateway.kit.database import insert_new, lock_all
from adsum.gateway.kit.problems import ConflictError
from adsum.gateway.kit.work import Work
from adsum.gateway.privacy.schemas import NoticeBody
from adsum.gateway.privacy.tables import Notice
from adsum.gateway.students.tables import Student

# Stored on first use, so a later release never rewrites what a student has agreed to.
FIRST_TEXT = """\
Your teacher may take attendance from a photo of the class. If you agree, this service will \
recognise your face in such photos.

To do that it keeps small pictures of your face and numbers measured from them, called templates. \
These are biometric data. They come from your portraits or selfies, and from class photos in \
which a teacher names you. They are kept encrypted, and used only to take attendance in your own \
courses and to check that one face is not enrolled twice. Your courses' staff and the \
administrators can see the pictures. Nothing is inferred about your mood, attention or background.

You do not have to agree. If you do not, your teacher marks you by hand, at no disadvantage to \
you. You may still appear in class photos, which classmates can see while they dispute an absence \
or pick their own face, with no names shown. Every face in a photo is measured for a moment to \
compare it with those who agreed, and no template of yours is kept.

You can withdraw at any time. Your pictures and templates are then erased at once, and your \
attendance record stays. Otherwise they, and class photos, are erased after the periods that are \
shown with this notice.

The software can be wrong, and never marks you absent by itself. You can see your record, dispute \
an absence, and download all that is held about you. Take any question to your teacher or to your \
institution's data protection contact."""


def current_notice(work: Work) -> Notice:
    latest = select(Notice).order_by(Notice.version.desc()).limit(1)
    if notice := work.db.scalar(latest):
        return notice
    first = {"version": 1, "text": FIRST_TEXT, "needs_new_consent": True, "published_by": "system"}
    insert_new(work.db, Notice, [first])
    return work.db.scalars(latest).one()


def hold_notice(work: Work) -> Notice:
    """The current notice, which stays so until the work ends."""
    current_notice(work)
    lock_all(work.db, Notice, Notice.version == 1)
    return current_notice(work)


def publish_notice(work: Work, body: NoticeBody) -> Notice:
    """Safe to repeat: a late retry cancels no consent that was given in between."""
    current = hold_notice(work)
    is_published = current.text == body.text and current.needs_new_consent >= body.needs_new_consent
    asks_again = body.needs_new_consent and body.replaces == current.version
    if is_published and not asks_again:
        return current
    if body.replaces not in (None, current.version):
        raise ConflictError(f"Version {current.version} was published meanwhile. Read it first.")
    if body.needs_new_consent:
        work.db.execute(update(Student).where(Student.consents).values(consents=False))
    fields = body.model_dump(exclude={"replaces"})
    return work.add(Notice(version=current.version + 1, published_by=work.caller.name, **fields))
