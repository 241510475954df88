"""Reads the students from the lines under a header."""

import re
from collections.abc import Iterable
from functools import cache

from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.roster.files.cells import as_id, as_name, clean, or_nothing
from adsum.gateway.roster.files.headers import Format, Layout, has_whole_names
from adsum.gateway.roster.files.listing import Listing
from adsum.gateway.roster.files.sections import split_prose
from adsum.gateway.roster.files.sheet import Line
from adsum.gateway.roster.rows import Roster
from adsum.gateway.students.aliases import System
from adsum.gateway.students.names import first_name_first, words

Fields = dict[str, str]

_FIELDS = ("student_id", "name", "first_name", "last_name", "email", "section")
_EMPTY = dict.fromkeys((*_FIELDS, "lms_id", "username", "role", "status"), "")
_ALIASES = {
    Format.CANVAS: {System.CANVAS: "lms_id", System.CANVAS_LOGIN: "username"},
    Format.MOODLE: {System.MOODLE: "username"},
    Format.BLACKBOARD: {System.BLACKBOARD: "username"},
    Format.BRIGHTSPACE: {System.BRIGHTSPACE: "username"},
}
_STAFF = re.compile(
    r"teach|instructor|lecturer|professor|tutor|assistant|grader|designer|observer|admin|manager"
    r"|staff|faculty|guest|builder|^ta$",
    re.IGNORECASE,
)
_GONE = re.compile(
    r"drop(ped)?|withdr(awn?|ew)|inactive|suspended|deleted|wait(ing| ?list(ed)?)|no"
    r"|(un|not )enrolled",
    re.IGNORECASE,
)
_FOOTER = re.compile(
    r"(grand |sub)?totals?\b.*|count|sum|average|mean|points possible|(#|//)\s.*|\D*:",
    re.IGNORECASE,
)


def read_table(layout: Layout, lines: Iterable[Line]) -> Roster:
    listing = Listing(layout.format)
    used = {field: index for field, index in layout.columns.items() if field in _EMPTY}
    listing.roster.headers = layout.headers
    listing.roster.columns = {f: layout.headers[used[f]] for f in _FIELDS if f in used}
    rows = [(line.number, _fields(layout, used, line)) for line in lines]
    cells = {fields["section"] for _, fields in rows}
    sections = cache(lambda cell: _sections(layout, cell, cells))
    systems = _ALIASES.get(layout.format, {})
    has_names = bool(used.keys() & {"name", "first_name", "last_name"})
    headings = [(field, clean(layout.headers[index]).lower()) for field, index in used.items()]

    for line, fields in rows:
        if all(fields[field].lower() == heading for field, heading in headings):
            listing.skip(line, "It repeats the header.")
            continue
        student_id, name = as_id(fields["student_id"], line), _name(fields)
        aliases = {
            system: value
            for system, field in systems.items()
            if (value := as_id(fields[field], line))
        }
        by_email = layout.format == Format.MOODLE or "student_id" not in used
        if reason := _not_a_student(layout.format, fields, name):
            listing.skip(line, reason)
        elif not (student_id or aliases or (by_email and "@" in fields["email"])):
            listing.skip(line, f"{name[:60]!r} has no id." if name else "It has no id.")
        elif has_names and (not name or name.isdigit()):
            listing.skip(line, f"{student_id[:60]!r} has no name.", student_id)
        else:
            # An address that is mapped as the id is one, whatever its case.
            own_id = "" if student_id == fields["email"] and "@" in student_id else student_id
            rest = {"aliases": aliases, "sections": sections(fields["section"])}
            row = listing.add(line, own_id, name, fields["email"], **rest)
            if row and not student_id and "student_id" in used:
                listing.note(line, f"{name!r} has no id, so {row.key!r} stands in for one.")
    if "student_id" not in used:
        listing.note(0, "No column has the institution's ids, so new students get stand-in ids.")
    if not has_whole_names(used):
        listing.note(0, "The file lacks the students' names, or one half of them.")
    return listing.roster


def _fields(layout: Layout, used: dict[str, int], line: Line) -> Fields:
    cells = line.cells + [""] * (len(layout.headers) - len(line.cells))
    for twin, index in layout.twins.items():
        if clean(cells[twin]) not in ("", clean(cells[index])):
            raise InvalidError(
                f"Columns {index + 1} and {twin + 1} are both named {layout.headers[index]!r}, and "
                f"differ on line {line.number}. Rename one, or map a column by its number."
            )
    fields = _EMPTY | {field: clean(cells[index]) for field, index in used.items()}
    if layout.format == Format.BRIGHTSPACE:
        for field in ("student_id", "username"):
            fields[field] = fields[field].removeprefix("#")
    return fields


def _name(fields: Fields) -> str:
    first, last = as_name(fields["first_name"]), as_name(fields["last_name"])
    if not (first and last):
        return first_name_first(as_name(fields["name"]) or first or last)
    # One of the two columns may hold the whole name.
    if " " in last and words(first) < words(last) and (last.startswith(first) or "," in last):
        return first_name_first(last)
    if " " in first and words(last) < words(first) and (first.endswith(last) or "," in first):
        return first_name_first(first)
    return f"{first} {last}"


def _not_a_student(kind: Format, fields: Fields, name: str) -> str | None:
    if fields["role"] and _STAFF.search(fields["role"]):
        return f"Their role is {fields['role'][:60]!r}."
    if _GONE.fullmatch(fields["status"]):
        return f"They are not active in the course ({fields['status']!r})."
    # Canvas translates its test student's name, but gives them a random login and no SIS id.
    if kind == Format.CANVAS and not fields["student_id"]:
        if name == "Test Student" or re.fullmatch("[0-9a-f]{40}", fields["username"]):
            return "It is Canvas's test student."
        if not fields["lms_id"]:
            return "It describes the assignments."
    if kind == Format.BLACKBOARD and fields["username"].endswith("_previewuser"):
        return "It is Blackboard's preview user."
    if _FOOTER.fullmatch(fields["student_id"]) or (
        name.lower() in ("total", "totals", "count", "average") and not fields["email"]
    ):
        return "It is a total or a remark."
    return None


def _sections(layout: Layout, cell: str, column: set[str]) -> frozenset[str]:
    if not or_nothing(cell):
        return frozenset()
    if layout.format == Format.CANVAS and len(cell) < 2000:
        return frozenset(split_prose(cell, column))
    is_list = layout.format == Format.MOODLE or layout.columns["section"] == layout.columns.get(
        "groups"
    )
    return frozenset(filter(None, cell.split(", ")) if is_list else [cell])
