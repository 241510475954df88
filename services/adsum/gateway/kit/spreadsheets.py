"""CSV and XLSX that a spreadsheet opens as it was meant."""

import csv
import io
import tempfile
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from fastapi.responses import StreamingResponse

from adsum.gateway.kit.database import in_batches

Cell = str | int | float | None
Rows = Iterable[Iterable[Cell]]

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def as_text(cell: Cell) -> Cell:
    """Stop a spreadsheet from running a user's text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell


def csv_chunks(rows: Rows, *, quote_all: bool = False) -> Iterator[bytes]:
    # Without the byte-order mark, Excel misreads every name that is not ASCII.
    yield "\ufeff".encode()
    for batch in in_batches(rows, 200):
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
        writer.writerows(map(as_text, row) for row in batch)
        yield text.getvalue().encode()


class CsvResponse(StreamingResponse):
    media_type = "text/csv"

    def __init__(
        self, rows: Rows, name: str, status_code: int = 200, *, quote_all: bool = False
    ) -> None:
        super().__init__(csv_chunks(rows, quote_all=quote_all), status_code, download_as(name))


def xlsx_chunks(rows: Rows) -> Iterator[bytes]:
    """A zip cannot be sent until it is whole, so the rows gather on disk and not in memory."""
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile(dir=folder) as file:
        with Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
            sheet = book.add_worksheet("Attendance")
            sheet.freeze_panes(1, 2)
            sheet.set_column(0, 2, 26)
            sheet.set_row(0, None, book.add_format({"bold": True, "text_wrap": True}))
            sheet.set_column(3, sheet.xls_colmax - 1, 12)
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    # `write` would take `=1+1` for a formula.
                    if isinstance(cell, str):
                        sheet.write_string(down, across, cell)
                    elif cell is not None:
                        sheet.write_number(down, across, cell)
        file.seek(0)
        yield from iter(lambda: file.read(2**16), b"")


class XlsxResponse(StreamingResponse):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

    def __init__(self, rows: Rows, name: str, status_code: int = 200) -> None:
        super().__init__(xlsx_chunks(rows), status_code, download_as(name))


def download_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
