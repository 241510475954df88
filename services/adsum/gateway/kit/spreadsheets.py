"""CSV that a spreadsheet opens as it was meant."""

import csv
import io
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from fastapi.responses import StreamingResponse

from adsum.gateway.kit.database import in_batches

Cell = str | int | float | None


def as_text(cell: Cell) -> Cell:
    """Stop a spreadsheet from running a user's text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def csv_chunks(rows: Iterable[Iterable[Cell]]) -> Iterator[bytes]:
    # Without the byte-order mark, Excel misreads every name that is not ASCII.
    yield "\ufeff".encode()
    for batch in in_batches(rows, 200):
        text = io.StringIO()
        csv.writer(text).writerows(map(as_text, row) for row in batch)
        yield text.getvalue().encode()


class CsvResponse(StreamingResponse):
    media_type = "text/csv"

    def __init__(self, rows: Iterable[Iterable[Cell]], name: str, status_code: int = 200) -> None:
        super().__init__(csv_chunks(rows), status_code, download_as(name))


def download_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
