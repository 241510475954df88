"""Makes one of Moodle's sessions agree with ours. No transaction is open while Moodle is called."""

from uuid import UUID

from sqlalchemy import select, update

from adsum.gateway.courses.tables import Section
from adsum.gateway.kit.work import Runtime
from adsum.gateway.moodle.client import Module, Moodle, MoodleError, Session, User
from adsum.gateway.moodle.register import Marks, marks_of, match_users
from adsum.gateway.moodle.schemas import Acronyms
from adsum.gateway.moodle.tables import MoodleLink, MoodlePush
from adsum.gateway.sessions.tables import ClassSession, State


class Pusher:
    def __init__(self, runtime: Runtime, link: MoodleLink, push: MoodlePush) -> None:
        self._runtime, self._link, self._push = runtime, link, push
        token = runtime.cipher.open(link.token, link.token_place).decode()
        self._moodle = Moodle(runtime.settings, link.site, token)

    def send(self) -> list[int]:
        """Gives the students whom Moodle does not have. Safe to repeat."""
        with self._runtime.work() as work:
            ours = work.db.get(ClassSession, self._push.session_id)
            if ours and ours.state == State.OPEN:
                return []
            if ours and ours.state == State.CLOSED:
                marks = marks_of(work, ours, Acronyms(**self._link.acronyms))
                section = work.db.scalar(select(Section.name).filter_by(id=ours.section_id))
        if ours is None or ours.state == State.CANCELLED:
            self._withdraw()
            return []
        module = self._moodle.module(self._link.module_id)
        users = self._moodle.users(module)
        theirs = self._counterpart(module, ours, _group_id(module, users, section))
        listed = {user.id for user in theirs.users}
        matched = match_users(marks, [user for user in users if user.id in listed])
        self._mark(theirs, marks, matched)
        return [student_pk for student_pk in marks if student_pk not in matched]

    def _counterpart(self, module: Module, ours: ClassSession, group_id: int) -> Session:
        """The one sent before, or else a free one at the same time, or else a new one."""
        sessions = {session.id: session for session in self._moodle.sessions(module)}
        if self._push.moodle_id in sessions:
            return sessions[self._push.moodle_id]
        with self._runtime.work() as work:
            paired = select(MoodlePush.moodle_id).filter_by(course_id=ours.course_id)
            taken = set(work.db.scalars(paired))
        place = int(ours.starts_at.timestamp()), group_id
        for session in sessions.values():
            if (session.sessdate, session.groupid) == place and session.id not in taken:
                self._pair(session.id, made_here=False)
                return session
        title = ours.title or ""
        made = self._moodle.add_session(module, ours.starts_at, ours.minutes, title, group_id)
        self._pair(made, made_here=True)
        return self._moodle.session(made)

    def _mark(self, theirs: Session, marks: Marks, matched: dict[int, int]) -> None:
        options = {status.acronym: status.id for status in theirs.statuses}
        # All four, used or not: a translated set may have one of the letters with another meaning.
        if missing := set(Acronyms(**self._link.acronyms).model_dump().values()) - options.keys():
            raise MoodleError(
                f"The activity has no status {min(missing)!r}. Set `acronyms` from {[*options]}."
            )
        logged = {entry.studentid: entry.statusid for entry in theirs.attendance_log}
        taken_by = self._moodle.site().userid
        for student_pk, user_id in matched.items():
            status_id = options[marks[student_pk][1]]
            if logged.get(user_id) != status_id:
                self._moodle.mark(theirs, user_id, status_id, taken_by)

    def _withdraw(self) -> None:
        if not self._push.moodle_id:
            return
        if not self._push.made_here:
            raise MoodleError("This session was made in Moodle. Delete it there.")
        module = self._moodle.module(self._link.module_id)
        if any(each.id == self._push.moodle_id for each in self._moodle.sessions(module)):
            self._moodle.remove_session(self._push.moodle_id)
        self._pair(None, made_here=False)

    def _pair(self, moodle_id: int | None, *, made_here: bool) -> None:
        note_push(self._runtime, self._push.session_id, moodle_id=moodle_id, made_here=made_here)


def note_push(runtime: Runtime, session_id: UUID, **values: object) -> None:
    with runtime.work() as work:
        work.db.execute(update(MoodlePush).filter_by(session_id=session_id).values(values))


def _group_id(module: Module, users: list[User], section: str | None) -> int:
    """A section's session goes to the group of the same name, if the activity has groups."""
    groups = {group.name: group.id for user in users for group in user.groups}
    return groups.get(section or "", 0) if module.groupmode else 0
