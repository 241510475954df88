"""Keeps a restore from bringing back the face data of anyone who has withdrawn since."""

from datetime import UTC, datetime

from sqlalchemy import func, select

from adsum.gateway.kit.work import Work
from adsum.gateway.students.consent import set_consent
from adsum.gateway.students.tables import Consent, Student

_NEVER = datetime.min.replace(tzinfo=UTC)


class Withdrawals:
    """Made before the rows are replaced, and applied after, in the same transaction.

    A student's number means something only in a backup of the same records. There it follows
    them through a change of id.
    """

    def __init__(self, work: Work, same_records: bool) -> None:
        self._work, self._same_records = work, same_records
        self._ids = dict(work.db.execute(select(Student.id, Student.student_id)).all())
        self._by_number = self._latest(granted=False)
        self._by_id = {self._ids[pk]: at for pk, at in self._by_number.items()}

    def apply(self) -> tuple[int, int]:
        """How many had withdrawn, and how many been deleted."""
        work, withdrawn, deleted = self._work, 0, 0
        grants, refusals = self._latest(granted=True), self._latest(granted=False)
        for student in work.db.scalars(select(Student)).all():
            pk, at = student.id, self._withdrew_at(student)
            if self._same_records and pk not in self._ids:
                deleted += 1
                set_consent(work, student, False)
            elif at > max(grants.get(pk, _NEVER), refusals.get(pk, _NEVER)):
                withdrawn += 1
                # On record even if this backup has no consent to take back: a later one may have.
                noted = Consent(student_pk=pk, granted=False, recorded_by="restore", recorded_at=at)
                work.db.add(noted)
                set_consent(work, student, False)
        return withdrawn, deleted

    def _withdrew_at(self, student: Student) -> datetime:
        by_number = self._by_number.get(student.id) if self._same_records else None
        return by_number or self._by_id.get(student.student_id, _NEVER)

    def _latest(self, granted: bool) -> dict[int, datetime]:
        latest = select(Consent.student_pk, func.max(Consent.recorded_at))
        latest = latest.filter_by(granted=granted).group_by(Consent.student_pk)
        return dict(self._work.db.execute(latest).all())
