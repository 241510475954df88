"""Reads a roster file of any kind. Its content decides the kind, never its extension."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from adsum.gateway.kit.limits import MEGABYTE
from adsum.gateway.kit.problems import InvalidError, TooLargeError
from adsum.gateway.roster.files import text, workbooks
from adsum.gateway.roster.files.headers import find_header, layout_of, merit
from adsum.gateway.roster.files.oneroster import read_oneroster
from adsum.gateway.roster.files.sheet import (
    MAX_BYTES,
    MAX_COLUMNS,
    MAX_FILLED_ROWS,
    ChoiceError,
    Line,
    Sheet,
    listed,
)
from adsum.gateway.roster.files.table import read_table
from adsum.gateway.roster.files.zips import open_zip
from adsum.gateway.roster.rows import Roster
from adsum.gateway.roster.schemas import ReadOptions, Remark

# The header is one of this many filled lines.
_EARLY = 50


def read_roster(
    data: bytes, options: ReadOptions | None = None, *, filename: str = "", course_code: str = ""
) -> Roster:
    """`filename` tells a Moodle list in any language, and `course_code` picks a OneRoster class."""
    options = options or ReadOptions()
    if len(data) > MAX_BYTES:
        raise TooLargeError(f"The file is larger than the limit of {MAX_BYTES // MEGABYTE} MB.")
    if data.startswith(workbooks.XLS_MAGIC):
        roster = _from_sheets(workbooks.xls_sheets(data), options, filename)
    elif not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        roster = _from_text(data, options, filename)
    elif workbooks.is_workbook(archive := open_zip(data)):
        roster = _from_sheets(workbooks.zipped_sheets(archive, data), options, filename)
    else:
        roster = read_oneroster(archive, options, course_code)
    if not roster.rows:
        why = "".join(f" Line {each.line}: {each.reason}" for each in roster.skipped[:3])
        raise InvalidError(f"The file lists no students.{why}")
    return roster


def _from_text(data: bytes, options: ReadOptions, filename: str) -> Roster:
    encoding = options.encoding or text.encoding_of(data)
    content = text.decoded(data, encoding).rstrip("\x1a")
    if content[:1000].lstrip().lower().startswith(("<!doctype", "<html", "<table", "<?xml")):
        raise InvalidError("This is a web page or XML. Open it in a spreadsheet and save as CSV.")
    text.check_size(content, MAX_FILLED_ROWS)
    separator = text.separator_of(content, lambda cells: merit(cells, options))
    roster = _from_lines(text.read_lines(content, separator), options, filename, separator)
    if not options.encoding and not encoding.lower().startswith("utf"):
        accented = next((row for row in roster.rows if not (row.name or "").isascii()), None)
        if accented:
            reason = (
                f"The file is not Unicode, and was read as {encoding}. "
                f"If {accented.name!r} is misspelt, save it as CSV UTF-8."
            )
            roster.notes.append(Remark(line=accented.line, reason=reason))
    return roster


def _from_sheets(sheets: list[Sheet], options: ReadOptions, filename: str) -> Roster:
    def has_header(sheet: Sheet) -> bool:
        return any(merit(line.cells, options) for line in islice(sheet.lines, _EARLY))

    filled = [sheet for sheet in sheets if sheet.lines]
    if options.part:
        chosen = [sheet for sheet in filled if [sheet.name] == options.part]
    else:
        chosen = [*filter(has_header, filled)] or filled or [Sheet("", [])]
    if len(chosen) != 1:
        names = [sheet.name for sheet in chosen or filled]
        cause = f"The workbook has the sheets {listed(names)}."
        raise ChoiceError(cause, "Choose one with ?part=.", parts=names)
    return _from_lines(iter(chosen[0].lines), options, filename)


def _from_lines(
    lines: Iterator[Line], options: ReadOptions, filename: str, separator: str = ""
) -> Roster:
    early = list(islice(lines, _EARLY))
    if not early:
        raise InvalidError("The file is empty.")
    header = find_header(early, options)
    layout = layout_of(header, early, options, filename)
    below: Iterable[Line] = (line for line in chain(early, lines) if line.number > header.number)
    if separator:
        below = (_fitting(line, len(header.cells), separator) for line in below)
    return read_table(layout, below)


def _fitting(line: Line, width: int, separator: str) -> Line:
    """A separator inside a name moves every later cell into the wrong column."""
    if "".join(line.cells[width:]).strip():
        raise InvalidError(
            f"Line {line.number} has {len(line.cells)} cells and the header has {width}. "
            f"Put quotes round any value that holds {separator!r}."
        )
    return Line(line.number, line.cells[:MAX_COLUMNS])
