"""CSV and its relatives, with any separator."""

import _csv
import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice

import chardet

from adsum.gateway.kit.problems import InvalidError, TooLargeError
from adsum.gateway.roster.files.sheet import MAX_ROWS, Line, too_many_rows

_SEPARATORS = ",;\t|"
_MAX_CELLS = 10_000_000
# What a terminal's colours leave in output that was saved to a file.
_COLOUR = r"\x1b\[[0-9;]{0,40}[mK]"
# Unicode, and the code pages that Excel saves in. A few names are too little to tell more apart.
_ENCODINGS = [
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1258", "cp874",
    "cp932", "cp949", "gb18030", "big5hkscs", "mac-roman",
]  # fmt: skip


def encoding_of(data: bytes) -> str:
    data = re.sub(_COLOUR.encode(), b"", data)
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InvalidError("This is not a roster. Send CSV, XLSX, XLS, ODS or a OneRoster zip.")
    return found["encoding"]


def decoded(data: bytes, encoding: str) -> str:
    try:
        return re.sub(_COLOUR, "", data.decode(encoding)).lstrip("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InvalidError(f"The file is not {encoding} text. Save it as CSV UTF-8.") from error


def check_size(text: str, filled_rows: int) -> None:
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise too_many_rows()
    if max(map(text.count, _SEPARATORS)) > _MAX_CELLS:
        raise TooLargeError(f"The file has more cells than the limit of {_MAX_CELLS:,}.")
    if next(islice(re.finditer(r"[^\s,;|\"][^\r\n]*", text), filled_rows, None), None):
        raise too_many_rows()


def separator_of(text: str, as_header: Callable[[list[str]], int]) -> str:
    """The one that makes the best header of an early line, or else the most columns."""
    early = text[: 2**16].splitlines()[:200]

    def merit(separator: str) -> tuple[int, int]:
        rows = [next(_reader([line], separator)) for line in early]
        return max(map(as_header, rows), default=0), sum(map(len, rows))

    return max(_SEPARATORS, key=merit)


def read_lines(text: str, separator: str) -> Iterator[Line]:
    source = list(io.StringIO(text, newline=""))
    reader, start = _reader(source, separator), 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                # A cell may hold line breaks, but a stray quote must not swallow students.
                next(_reader(source[start : reader.line_num], separator, strict=True))
            if "".join(cells).strip():
                yield Line(start + 1, cells)
            start = reader.line_num
    except csv.Error as error:
        raise InvalidError(
            f'Line {start + 1} opens a quote (") that is not closed, or has too long a cell.'
        ) from error


def _reader(lines: list[str], separator: str, *, strict: bool = False) -> _csv.Reader:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
