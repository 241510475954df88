"""Lists the portraits in uploads, zips and folders, and works out whose each one is."""

import re
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple

from adsum.gateway.kit.limits import MEGABYTE
from adsum.gateway.kit.problems import InvalidError, TooLargeError
from adsum.vision.decode import MAX_BYTES

MAX_FILES = 10_000
MAX_UPLOAD_BYTES = 2048 * MEGABYTE
MAX_UNPACKED_BYTES = 2 * MAX_UPLOAD_BYTES

_CLUTTER = re.compile(r"(^|/)(\.[^./]|__MACOSX/|(thumbs\.db|desktop\.ini)$)", re.IGNORECASE)
_COPY_NUMBER = re.compile(r"\s*\(\d+\)$")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


class PortraitFile(NamedTuple):
    name: str
    read: Callable[[], bytes]


def files_in(name: str, file: BinaryIO) -> list[PortraitFile]:
    """The members of a zip, or else the file itself."""
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    files = (
        _members(name, file) if is_zip else [PortraitFile(name, partial(file.read, MAX_BYTES + 1))]
    )
    return _without_clutter(files)


def files_under(folder: Path) -> list[PortraitFile]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return _without_clutter(
        [PortraitFile(path.relative_to(folder).as_posix(), path.read_bytes) for path in paths]
    )


class Owners:
    """`00123.jpg`, `00123 (2).jpg` and `00123/front.jpg` are all portraits of 00123."""

    def __init__(self, student_ids: Collection[str]) -> None:
        self._spellings = defaultdict(list)
        for student_id in student_ids:
            self._spellings[_folded(student_id)].append(student_id)
        self._unpadded = {_folded(each).lstrip("0"): each for each in student_ids}

    def of(self, name: str) -> str:
        found = {owner for label in _labels(name) for owner in self._named(label)}
        if not found:
            raise InvalidError(
                "Neither its name nor its folder's is the id of a student on the roster."
                + self._hint(name)
            )
        if len(found) > 1:
            raise InvalidError(
                f"Its name and folder fit several students: {', '.join(sorted(found))}."
            )
        return found.pop()

    def _hint(self, name: str) -> str:
        """Only a hint, as `0123` may be another student than `123`."""
        near = (self._unpadded.get(_folded(label).lstrip("0")) for label in _labels(name) if label)
        student_id = next(filter(None, near), None)
        return f" The roster has {student_id!r}: check the leading zeros." if student_id else ""

    def _named(self, label: str) -> list[str]:
        alike = self._spellings.get(_folded(label), [])
        return [label] if label in alike else alike


def _labels(name: str) -> Iterator[str]:
    path = PurePosixPath(name)
    stem = re.sub(r"(\.(jpe?g|png|hei[cf]|webp|avif))+$", "", path.name, flags=re.IGNORECASE)
    yield from (path.parent.name, path.stem, stem, _COPY_NUMBER.sub("", stem))


def _folded(label: str) -> str:
    # A file name cannot hold the slash that some institutions' ids do.
    return unicodedata.normalize("NFC", label).strip().casefold().replace("/", "_")


def _without_clutter(files: list[PortraitFile]) -> list[PortraitFile]:
    files = [file._replace(name=file.name.replace("\\", "/")) for file in files]
    return [file for file in files if not _CLUTTER.search(file.name)]


def _members(name: str, file: BinaryIO) -> list[PortraitFile]:
    try:
        archive = zipfile.ZipFile(file)
    except _ZIP_ERRORS as error:
        raise InvalidError(f"{name} is a zip that is cut short or damaged.") from error
    members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MAX_FILES:
        raise TooLargeError(f"{name} holds more than the limit of {MAX_FILES} files.")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise TooLargeError(f"{name} unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB.")
    return [PortraitFile(member.filename, partial(_unpack, archive, member)) for member in members]


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise InvalidError("The zip is protected by a password.")
    if member.file_size > MAX_BYTES:
        raise TooLargeError(f"The file is larger than the limit of {MAX_BYTES // MEGABYTE} MB.")
    # Only these unpack a bounded amount at a time, whatever size the member claims to be.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidError("The zip uses a compression other than Deflate.")
    try:
        with archive.open(member) as unpacked:
            return unpacked.read(member.file_size + 1)
    except _ZIP_ERRORS as error:
        raise InvalidError("The file is damaged inside the zip.") from error
