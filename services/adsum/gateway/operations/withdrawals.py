"""Keeps a restore from bringing back the face data of anyone who has withdrawn since."""

from collections import defaultdict
from typing import Any

from sqlalchemy import func, insert, select, update

from adsum.gateway.kit.work import Work
from adsum.gateway.privacy.tables import Notice
from adsum.gateway.students.consent import erase_face_data, set_consent
from adsum.gateway.students.tables import Consent, Student


class Withdrawals:
    """Made before the rows are replaced, and applied after, in the same transaction.

    A student's number means something only in a backup of the same records. There it follows
    them through a change of id.
    """

    def __init__(self, work: Work, same_records: bool) -> None:
        db, self._work, self._same_records = work.db, work, same_records
        students = db.execute(select(Student.id, Student.student_id, Student.consents)).all()
        self._consents = {pk: consents for pk, _, consents in students}
        self._numbers = {student_id: pk for pk, student_id, _ in students}
        self._notices = db.execute(select(Notice.__table__)).mappings().all()
        self._histories: defaultdict[int, list[dict[str, Any]]] = defaultdict(list)
        for row in db.execute(select(Consent.__table__).order_by(Consent.id)).mappings():
            entry = dict(row)
            del entry["id"]
            self._histories[entry.pop("student_pk")].append(entry)

    def apply(self) -> tuple[int, int]:
        """How many students have withdrawn since the backup, and how many were deleted."""
        work, withdrawn, deleted = self._work, 0, 0
        if self._same_records:
            self._keep_newer_notices()
        latest = select(Consent.student_pk, func.max(Consent.recorded_at))
        known_until = dict(work.db.execute(latest.group_by(Consent.student_pk)).all())
        for student in work.db.scalars(select(Student)).all():
            live = student.id if self._same_records else self._numbers.get(student.student_id, 0)
            until = known_until.get(student.id)
            since = [e for e in self._histories[live] if not until or e["recorded_at"] > until]
            if self._same_records and live not in self._consents:
                deleted += 1
                set_consent(work, student, False)
            elif not all(entry["granted"] for entry in since):
                withdrawn += 1
                # The history says whose own choice it was, and guards against a later restore.
                work.db.execute(insert(Consent), [e | {"student_pk": student.id} for e in since])
                student.consents = self._consents[live]
                erase_face_data(work, student)
        return withdrawn, deleted

    def _keep_newer_notices(self) -> None:
        db = self._work.db
        restored = set(db.scalars(select(Notice.version)))
        for notice in self._notices:
            if notice["version"] not in restored:
                db.execute(insert(Notice), dict(notice))
                if notice["needs_new_consent"]:
                    db.execute(update(Student).values(consents=False))
