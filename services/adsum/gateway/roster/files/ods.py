"""OpenDocument spreadsheets, a row at a time.

The libraries for them expand every repeated row and cell, and a small file may declare billions.
"""

from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from adsum.gateway.roster.files.sheet import MAX_COLUMNS, Line, Sheet

_TABLE, _TEXT, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text", "office")
)
_BLANKS = {f"{_TEXT}{name}" for name in ("s", "tab", "line-break")}


def ods_sheets(content: IO[bytes]) -> Iterator[Sheet]:
    rows: list[tuple[int, list[str]]] = []
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table-row":
            rows.append((int(element.get(f"{_TABLE}number-rows-repeated", 1)), _cells(element)))
            element.clear()
        elif element.tag == f"{_TABLE}table":
            yield Sheet(element.get(f"{_TABLE}name", ""), _lines(rows))
            rows = []


def _lines(rows: list[tuple[int, list[str]]]) -> Iterator[Line]:
    number = 1
    for repeats, cells in rows:
        if cells:
            yield from (Line(number + repeat, cells) for repeat in range(repeats))
        number += repeats


def _cells(row: Element) -> list[str]:
    cells: list[str] = []
    for cell in row:
        repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        cells += [_shown(cell)] * min(repeats, MAX_COLUMNS - len(cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _shown(cell: Element) -> str:
    for part in cell.iter():
        if part.tag in _BLANKS:
            part.text = " "
    text = " ".join("".join(each.itertext()) for each in cell.iterfind(f"{_TEXT}p"))
    if day := cell.get(f"{_OFFICE}date-value"):
        return f"{day[:10]} 00:00:00"
    number = cell.get(f"{_OFFICE}value")
    # `1,234` and `1.23E+11` are ways to show a number, where `00123` is the id itself.
    if number and (not text or "," in text or "." in text):
        return number.removesuffix(".0")
    return text
