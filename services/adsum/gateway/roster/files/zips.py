"""Opens the zips that XLSX, ODS and OneRoster are, after bounding what they unpack to."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from adsum.gateway.kit.limits import MEGABYTE
from adsum.gateway.kit.problems import InvalidError, RefusalError, TooLargeError

MAX_UNPACKED_BYTES = 128 * MEGABYTE
MAX_FILES = 2000


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """The libraries that read these files raise errors of every class on a damaged one."""
    try:
        yield
    except RefusalError:
        raise
    except Exception as error:
        raise InvalidError(
            f"The {kind} is damaged, cut short or protected by a password. Save it again."
        ) from error


def open_zip(data: bytes) -> zipfile.ZipFile:
    # Counted first, as listing a million entries takes seconds.
    if data.count(b"PK\x01\x02") > MAX_FILES:
        raise TooLargeError(f"The zip holds more than the limit of {MAX_FILES} files.")
    with reading("zip"):
        archive = zipfile.ZipFile(io.BytesIO(data))
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise TooLargeError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB."
        )
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise InvalidError("The zip uses a compression other than Deflate.")
    return archive


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more than the member declares, and an error if it holds more."""
    # With the limit raised by a byte, a longer member fails its checksum instead of being cut.
    declared = member.file_size
    member.file_size += 1
    try:
        with reading("zip"), archive.open(member) as file:
            data = file.read(declared + 1)
    finally:
        member.file_size = declared
    if len(data) > declared:
        raise InvalidError("The zip is damaged: a file in it is longer than it says.")
    return data
