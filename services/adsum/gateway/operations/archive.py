"""A backup file: a zip of a manifest, a sealed SQLite copy of the database, and the stored files.

The copy is a database, not rows, so that the migrations bring an old backup up to date.
"""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from uuid import UUID, uuid4

from cryptography.exceptions import InvalidTag
from pydantic import BaseModel, ValidationError

from adsum.errors import AdsumError
from adsum.gateway.kit.cipher import Cipher

FORMAT = 1
_MANIFEST = "manifest.json"
_PART_BYTES = 16 * 2**20


class _Version(BaseModel):
    format: int


class Manifest(_Version):
    id: UUID
    release: str
    made_at: datetime
    key_ids: list[str]
    database_parts: int

    def place(self, part: int) -> str:
        return f"backup/{self.id}/{part}/{self.database_parts}"


class Archive:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self._zip = file

    def add_file(self, file_id: UUID, sealed: bytes) -> None:
        self._zip.writestr(f"files/{file_id.hex}", sealed)

    def add_database(self, path: Path, cipher: Cipher, key_ids: set[str], at: datetime) -> None:
        manifest = Manifest(
            format=FORMAT,
            id=uuid4(),
            release=version("adsum"),
            made_at=at,
            key_ids=sorted(key_ids),
            database_parts=-(-path.stat().st_size // _PART_BYTES),
        )
        with path.open("rb") as file:
            for part, data in enumerate(iter(partial(file.read, _PART_BYTES), b"")):
                sealed = cipher.seal(zlib.compress(data, 1), manifest.place(part))
                self._zip.writestr(f"database/{part}", sealed)
        self._zip.writestr(_MANIFEST, manifest.model_dump_json(indent=2))

    def manifest(self) -> Manifest:
        with self.undamaged():
            text = self._zip.read(_MANIFEST)
            if _Version.model_validate_json(text).format > FORMAT:
                raise AdsumError("A newer release of Adsum made this backup. Upgrade first.")
            return Manifest.model_validate_json(text)

    def file_ids(self) -> set[UUID]:
        names = (name.partition("/") for name in self._zip.namelist())
        return {UUID(name) for folder, _, name in names if folder == "files" and name}

    def file(self, file_id: UUID) -> bytes:
        with self.undamaged():
            return self._zip.read(f"files/{file_id.hex}")

    def extract_database(self, path: Path, cipher: Cipher) -> None:
        manifest = self.manifest()
        with path.open("wb") as file, self.undamaged():
            for part in range(manifest.database_parts):
                sealed = self._zip.read(f"database/{part}")
                file.write(zlib.decompress(cipher.open(sealed, manifest.place(part))))

    @contextmanager
    def undamaged(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, KeyError, ValidationError, InvalidTag) as error:
            raise _damaged(self._zip.filename) from error


@contextmanager
def reading(path: Path) -> Iterator[Archive]:
    try:
        file = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise _damaged(path) from error
    with file:
        yield Archive(file)


def _damaged(path: object) -> AdsumError:
    return AdsumError(f"{path} is damaged, cut short, or not a backup of Adsum.")
