"""XLSX, XLS and ODS. A number is read as its cell shows it, so `00123` keeps its zeros."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from adsum.gateway.kit.problems import TooLargeError
from adsum.gateway.roster.files.ods import ods_sheets
from adsum.gateway.roster.files.sheet import (
    MAX_COLUMNS,
    MAX_FILLED_ROWS,
    MAX_ROWS,
    Line,
    Sheet,
    too_many_rows,
)
from adsum.gateway.roster.files.zips import reading, unpack

XLS_MAGIC = b"\xd0\xcf\x11\xe0"
# About eight tags make a cell, and parsing takes time by the tag.
_MAX_TAGS = 5_000_000
_LITERAL = r'"[^"]*"|\\.|[-/ ]'


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return bool({"[Content_Types].xml", "content.xml"} & set(archive.namelist()))


def zipped_sheets(archive: zipfile.ZipFile, data: bytes) -> list[Sheet]:
    """The visible sheets of an XLSX or ODS file."""
    _check_size(archive)
    with reading("spreadsheet"):
        if "content.xml" in archive.namelist():
            return _filled(ods_sheets(archive.open("content.xml")))
        return _filled(_xlsx_sheets(data))


def xls_sheets(data: bytes) -> list[Sheet]:
    with reading("spreadsheet"):
        return _filled(_xls_sheets(data))


def _check_size(archive: zipfile.ZipFile) -> None:
    tags = 0
    for member in archive.infolist():
        part = unpack(archive, member)
        tags += part.count(b"<")
        # XLSX closes only the rows that have cells; ODS saves a run of empty rows as one.
        if part.count(b"</row>") + part.count(b"</table:table-row>") > MAX_FILLED_ROWS:
            raise too_many_rows()
        if tags > _MAX_TAGS or b"<!ENTITY" in part:
            raise TooLargeError("The spreadsheet has too many cells. Save the roster as CSV.")


def _filled(sheets: Iterable[Sheet]) -> list[Sheet]:
    kept, filled, seen = [], 0, 0
    for name, lines in sheets:
        kept.append(Sheet(name, own := []))
        for line in lines:
            seen += 1
            if "".join(line.cells).strip():
                own.append(line)
                filled += 1
            if filled > MAX_FILLED_ROWS or seen > MAX_ROWS:
                raise too_many_rows()
    return kept


def _xlsx_sheets(data: bytes) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield Sheet(sheet.title, _xlsx_lines(sheet))


def _xlsx_lines(sheet: Any) -> Iterator[Line]:
    # Many programs declare a size that the sheet does not have.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_ROWS:
            raise too_many_rows()
        if row:
            cells = [
                _shown(c.value, c.data_type == "n" and c.number_format) for c in row[:MAX_COLUMNS]
            ]
            yield Line(number, cells)


def _xls_sheets(data: bytes) -> Iterator[Sheet]:
    import xlrd  # type: ignore[import-untyped]

    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        ragged_rows=True,
        on_demand=True,
        logfile=io.StringIO(),
    )

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            return _shown(cell.value, style and style.format_str)
        if cell.ctype == xlrd.XL_CELL_DATE:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
        return cell.value if cell.ctype == xlrd.XL_CELL_TEXT else ""

    for sheet in book:
        if not sheet.visibility:
            rows = enumerate(sheet.get_rows(), 1)
            yield Sheet(sheet.name, (Line(n, [*map(text, row[:MAX_COLUMNS])]) for n, row in rows))


def _shown(value: object, number_format: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, int | float) or value % 1:
        return str(value)
    if abs(value) >= 1e15:  # A spreadsheet keeps no more digits than this.
        return f"{value:E}"
    digits = str(int(value))
    if not number_format or not re.fullmatch(rf"(0|{_LITERAL})+", number_format):
        return digits
    # A format such as `00000` or `"S"00-000`: digits fill the zeros from the right.
    tokens = re.findall(rf"0|{_LITERAL}", number_format)
    places = tokens.count("0")
    digits = digits.zfill(places)
    spare = len(digits) - places + 1
    fill = iter([digits[:spare], *digits[spare:]])
    return "".join(next(fill) if t == "0" else t.strip('"').removeprefix("\\") for t in tokens)
