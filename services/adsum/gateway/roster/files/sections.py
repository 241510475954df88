"""Splits the one cell in which an LMS lists all of a student's sections."""

import re
from collections.abc import Collection


def split_prose(cell: str, alone: Collection[str]) -> list[str]:
    """Canvas writes `A and B`, or `A, B, and C`. `alone` are the cells of the whole column.

    `Research and Writing` may be one section, so two are split only on further evidence.
    """
    if ", and " in cell and cell.count(", ") > 1:
        most, _, last = cell.rpartition(", and ")
        return [*most.split(", "), last]
    pairs = [(cell[: at.start()], cell[at.end() :]) for at in re.finditer(" and ", cell)]
    for pair in pairs:
        if any(half in alone for half in pair):
            return list(pair)
    for one, other in pairs:
        numbered = all(re.search(r"\d", half) for half in (one, other))
        if one.split()[0] == other.split()[0] or (numbered and one <= other):
            return [one, other]
    return [cell]
