"""Gathers a file's rows into a roster, each student once."""

from typing import Any

from pydantic import ValidationError

from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.roster.files.cells import as_email, or_nothing
from adsum.gateway.roster.files.sheet import MAX_STUDENTS, too_many_rows
from adsum.gateway.roster.rows import Roster, Row
from adsum.gateway.roster.schemas import Remark
from adsum.gateway.students.names import alike, same_email


class Listing:
    def __init__(self, kind: str) -> None:
        self.roster = Roster(format=kind, match_emails=True)
        self._rows: dict[str, Row] = {}

    def skip(self, line: int, reason: str, unread_id: str = "") -> None:
        self.roster.skipped.append(Remark(line=line, reason=reason))
        if unread_id:
            self.roster.unread.add(unread_id)

    def note(self, line: int, reason: str) -> None:
        self.roster.notes.append(Remark(line=line, reason=reason))

    def add(self, line: int, student_id: str, name: str, email: str, **rest: Any) -> Row | None:
        address = as_email(email)
        try:
            row = Row(
                line=line, student_id=student_id or None, name=name or None, email=address, **rest
            )
        except ValidationError as error:
            first = error.errors()[0]
            where = first["loc"][0] if first["loc"] else "The row"
            self.skip(line, f"{where}: {first['msg'].removeprefix('Value error, ')}", student_id)
            return None
        if not address and or_nothing(email):
            self.note(line, f"{email[:60]!r} is not an email address, and was left out.")
        earlier = self._rows.setdefault(row.key, row)
        if earlier is not row:
            self._repeat(earlier, row)
        elif len(self._rows) > MAX_STUDENTS:
            raise too_many_rows()
        else:
            self.roster.rows.append(row)
        return row

    def _repeat(self, earlier: Row, row: Row) -> None:
        """A student is listed once for each section."""
        emails_differ = row.email and earlier.email and not same_email(row.email, earlier.email)
        if emails_differ or (row.name != earlier.name and not alike(row.name, earlier.name)):
            one, other = (f"{each.name} {each.email or ''}".strip() for each in (earlier, row))
            raise InvalidError(
                f"Lines {earlier.line} and {row.line} give the id {row.key!r} to both {one!r} "
                f"and {other!r}. Correct or delete one of them."
            )
        if row.sections <= earlier.sections:
            self.skip(row.line, f"It repeats line {earlier.line}.")
        earlier.sections |= row.sections
        earlier.email = earlier.email or row.email
