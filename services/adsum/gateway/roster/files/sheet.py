"""What every kind of file is read into, and the limits on it."""

from collections.abc import Iterable
from typing import NamedTuple

from adsum.gateway.kit.limits import MEGABYTE
from adsum.gateway.kit.problems import InvalidError, TooLargeError

MAX_BYTES = 32 * MEGABYTE
MAX_STUDENTS = 100_000
# With room for titles and headers.
MAX_FILLED_ROWS = MAX_STUDENTS + 100
# Spreadsheets save up to 2**20 rows, however few are filled.
MAX_ROWS = 1_100_000
# Those further right are grades, and are not read.
MAX_COLUMNS = 100


class Line(NamedTuple):
    number: int
    cells: list[str]


class Sheet(NamedTuple):
    name: str
    # Without the empty ones.
    lines: Iterable[Line]


class ChoiceError(InvalidError):
    """The caller has to choose. The problem document lists what from."""

    def __init__(self, cause: str, how: str = "", **choices: object) -> None:
        """`how` is for a caller of the API."""
        super().__init__(f"{cause} {how}".strip())
        self.cause, self.extensions = cause, choices


def too_many_rows() -> TooLargeError:
    return TooLargeError(f"The file has more rows than the limit of {MAX_STUDENTS:,} students.")


def listed(names: Iterable[str], most: int = 30) -> str:
    shown = [repr(name[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")
