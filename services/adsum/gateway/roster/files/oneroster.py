"""OneRoster 1.1 and 1.2 zips. Producers order and spell columns freely, so headers decide."""

import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from adsum.gateway.kit.problems import InvalidError
from adsum.gateway.roster.files import text
from adsum.gateway.roster.files.cells import as_id, clean
from adsum.gateway.roster.files.headers import Format, key
from adsum.gateway.roster.files.listing import Listing
from adsum.gateway.roster.files.sheet import MAX_COLUMNS, MAX_ROWS, ChoiceError, listed
from adsum.gateway.roster.files.zips import unpack
from adsum.gateway.roster.rows import Roster
from adsum.gateway.roster.schemas import ReadOptions
from adsum.gateway.students.aliases import System

Record = dict[str, str]


class Bundle:
    def __init__(self, archive: zipfile.ZipFile, encoding: str | None) -> None:
        self._archive, self._encoding = archive, encoding
        self.files = {
            PurePosixPath(member.filename.replace("\\", "/")).name.lower(): member
            for member in archive.infolist()
        }

    def records(self, name: str, *needed: str, also: str = "") -> Iterator[tuple[int, Record]]:
        """With their line numbers. None if the file is absent."""
        if name not in self.files:
            return
        data = unpack(self._archive, self.files[name])
        content = text.decoded(data, self._encoding or text.encoding_of(data))
        text.check_size(content, MAX_ROWS)
        wanted = {key(column): column for column in (*needed, *also.split())}

        def merit(cells: list[str]) -> int:
            return sum(key(cell) in wanted for cell in cells[:MAX_COLUMNS])

        lines = text.read_lines(content, text.separator_of(content, merit))
        header = next((line.cells for line in lines if merit(line.cells)), [])[:MAX_COLUMNS]
        columns = {wanted[key(cell)]: i for i, cell in enumerate(header) if key(cell) in wanted}
        if content.strip() and (missing := [name for name in needed if name not in columns]):
            raise InvalidError(f"{name} lacks the columns {listed(missing)}.")
        blank = dict.fromkeys(wanted.values(), "")
        for number, cells in lines:
            yield number, blank | {c: clean(cells[i]) for c, i in columns.items() if i < len(cells)}


def read_oneroster(archive: zipfile.ZipFile, options: ReadOptions, course_code: str) -> Roster:
    bundle = Bundle(archive, options.encoding)
    if not {"users.csv", "enrollments.csv"} <= bundle.files.keys():
        raise InvalidError(
            "This zip is neither a spreadsheet nor OneRoster with users.csv and enrollments.csv. "
            "If it holds a roster, send that file itself."
        )
    listing = Listing(Format.ONEROSTER)
    listing.roster.partial = any(
        (row["propertyName"].lower(), row["value"].lower()) == ("file.enrollments", "delta")
        for _, row in bundle.records("manifest.csv", "propertyName", "value")
    )
    classes = _chosen_classes(bundle, options.part, course_code)
    enrolled = _enrolled(bundle, classes, listing)
    details = "status givenName familyName identifier email"
    for _, user in bundle.records("users.csv", "sourcedId", also=details):
        for line, section in enrolled.pop(user["sourcedId"], []):
            if _is_gone(user):
                listing.skip(line, "The user is marked to be deleted.")
                continue
            listing.add(
                line,
                as_id(user["identifier"], line),
                f"{user['givenName']} {user['familyName']}".strip(),
                user["email"],
                aliases={System.ONEROSTER: user["sourcedId"]},
                sections=[section] if len(classes) > 1 else [],
            )
    for user_id, enrolments in enrolled.items():
        listing.skip(enrolments[0][0], f"users.csv has no user {user_id[:60]!r}.")
    return listing.roster


def _enrolled(
    bundle: Bundle, classes: dict[str, str], listing: Listing
) -> dict[str, list[tuple[int, str]]]:
    """For each student's `sourcedId`, their lines of enrollments.csv, each with its class."""
    enrolled: dict[str, list[tuple[int, str]]] = {}
    needed = ("classSourcedId", "userSourcedId", "role")
    for line, row in bundle.records("enrollments.csv", *needed, also="status"):
        if row["classSourcedId"] not in classes:
            continue
        if key(row["role"]) != "student":
            listing.skip(line, f"Their role is {row['role'][:60]!r}.")
        elif _is_gone(row):
            listing.skip(line, f"The enrollment of {row['userSourcedId'][:60]!r} has ended.")
        else:
            place = line, classes[row["classSourcedId"]]
            enrolled.setdefault(row["userSourcedId"], []).append(place)
    return enrolled


def _chosen_classes(bundle: Bundle, parts: list[str], course_code: str) -> dict[str, str]:
    """By `sourcedId`, the name that each would have as a section."""
    classes = _classes(bundle)
    if len(classes) < 2 and not parts:
        return {each: each for each in classes}
    labels = _labels(classes)
    chosen: dict[str, str] = {}
    for part in parts or [course_code]:
        named = {each: labels[each] for each in classes if part in (each, labels[each])} or {
            each: labels[each]
            for each, row in classes.items()
            if part and part.lower() in (row[c].lower() for c in ("title", "classCode", "course"))
        }
        if not named:
            problem = f"has no class {part!r}" if parts else "holds several classes"
            raise ChoiceError(
                f"The zip {problem}. Its classes are {listed(labels.values())}.",
                "Choose one or more with ?part=.",
                parts=list(labels.values()),
            )
        chosen |= named
    return chosen


def _classes(bundle: Bundle) -> dict[str, Record]:
    courses = bundle.records("courses.csv", "sourcedId", also="courseCode")
    codes = {row["sourcedId"]: row["courseCode"] for _, row in courses}
    rows = bundle.records("classes.csv", "sourcedId", also="title classCode courseSourcedId")
    classes = {r["sourcedId"]: r | {"course": codes.get(r["courseSourcedId"], "")} for _, r in rows}
    # A zip of changes may leave classes.csv out.
    return classes or {
        row["classSourcedId"]: {"title": "", "classCode": "", "course": ""}
        for _, row in bundle.records("enrollments.csv", "classSourcedId")
    }


def _labels(classes: dict[str, Record]) -> dict[str, str]:
    """A class's title, with its `sourcedId` where another has the same."""
    titles = Counter(row["title"] for row in classes.values())
    return {
        each: row["title"]
        if row["title"] and titles[row["title"]] == 1
        else f"{row['title']} ({each})".strip()
        for each, row in classes.items()
    }


def _is_gone(row: Record) -> bool:
    return key(row["status"]) in ("tobedeleted", "inactive")
