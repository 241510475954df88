"""Undoes what spreadsheets and typing do to a value."""

import re
import unicodedata

from adsum.gateway.kit.problems import InvalidError

# Control characters, zero-width spaces and marks of direction.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# Only punctuation, or the error of a formula.
_FILLER = re.compile(r"[\W_]*|#(N/A|REF!|VALUE!|NAME\?|NUM!|NULL!|DIV/0!|ERROR!)", re.IGNORECASE)
_NOTHING = {"n/a", "na", "nan", "null", "none", "\\n"}
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_ROUNDED = re.compile(
    rf"\d[.,]?\d*[Ee]\+\d+|\d{{4}}-\d\d-\d\d \d\d:\d\d:\d\d|\d\d?-{_MONTH}(-\d\d)?|{_MONTH}-\d\d"
)
# `1234.0` or `1,234.00`, as a column of numbers is written out.
_FORMATTED = re.compile(r"(\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:[.,]00?)?")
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
    return "" if cell.lower() in _NOTHING else as_name(cell)


def as_name(cell: str) -> str:
    """`Na` and `Nan` are names."""
    return "" if _FILLER.fullmatch(cell) else cell


def as_id(cell: str, line: int) -> str:
    if _ROUNDED.fullmatch(cell):
        raise InvalidError(
            f"Line {line}: a spreadsheet has turned the id into {cell!r}, and the original is "
            "lost. Export the roster again, and format that column as text before opening it."
        )
    number = _FORMATTED.fullmatch(cell)
    return number[1].replace(",", "") if number else or_nothing(cell)


def as_email(cell: str) -> str | None:
    found = _EMAIL.fullmatch(cell) if len(cell) <= 254 else None
    return found and found[1]
