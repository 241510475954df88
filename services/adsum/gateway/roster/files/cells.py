"""Undoes what spreadsheets and typing do to a value."""

import re
import unicodedata

from adsum.gateway.kit.problems import InvalidError

# Control characters, zero-width spaces and marks of direction.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_NOTHING = {"-", "--", "\u2013", "\u2014", "?", "n/a", "na", "#n/a", "nan", "null", "none", "\\n"}
_ROUNDED = re.compile(r"\d[.,]?\d*E\+\d+|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", re.IGNORECASE)
_EMAIL = re.compile(r"(?:mailto:|[^<>]*<)?([^\s@<>,;:]+@[^\s@<>,;]+)>?", re.IGNORECASE)


def clean(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).replace("\u2019", "'")
    cell = " ".join(cell.split())
    # Both are ways to make a spreadsheet take a value as text.
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1].strip()
    return cell[1:] if cell.startswith("'") and re.match(r"'[-=+@\d]", cell) else cell


def or_nothing(cell: str) -> str:
    return "" if cell.lower() in _NOTHING else cell


def as_id(cell: str, line: int) -> str:
    if _ROUNDED.fullmatch(cell):
        raise InvalidError(
            f"Line {line}: a spreadsheet has turned the id into {cell!r}, and the original is "
            "lost. Export the roster again, and format that column as text before opening it."
        )
    # A table with a gap in a column of numbers writes them all as fractions.
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdigit() else or_nothing(cell)


def as_email(cell: str) -> str | None:
    found = _EMAIL.fullmatch(cell) if len(cell) <= 254 else None
    return found and found[1]
