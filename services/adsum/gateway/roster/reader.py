"""Reads a roster file into rows."""

import csv
import io
import re

import charset_normalizer
from pydantic import ValidationError

from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.roster.rows import Roster, Row
from adsum.gateway.roster.schemas import Remark
from adsum.gateway.students.schemas import StudentCreate

_HEADERS = {"studentid": "student_id", "id": "student_id", "name": "name", "email": "email",
            "section": "section"}  # fmt: skip


def read_roster(data: bytes) -> Roster:
    text = str(charset_normalizer.from_bytes(data).best() or "")
    separator = max(",;\t", key=text.partition("\n")[0].count)
    header, *lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)) or [[]]
    columns = [_HEADERS.get(re.sub(r"[\W_]", "", cell.lower())) for cell in header]
    if not {"student_id", "name"} <= set(columns):
        raise InvalidError(f"A roster needs the columns student_id and name. Found: {header}")
    roster = Roster()
    for number, line in enumerate(lines, 2):
        cells = {name: cell for name, cell in zip(columns, line, strict=False) if name and cell}
        section = cells.pop("section", None)
        try:
            student = StudentCreate.model_validate(cells)
        except ValidationError as error:
            roster.skipped.append(Remark(line=number, reason=error.errors()[0]["msg"]))
        else:
            roster.rows.append(
                Row(**dict(student), sections=frozenset([section] if section else []))
            )
    return roster
