"""The photo store: encrypted files, each named by an id, in a folder or a bucket."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID, uuid4

from adsum.gateway.kit.cipher import Cipher
from adsum.gateway.kit.metrics import STORE_FAILURES
from adsum.gateway.kit.problems import NotFoundError, UnavailableError

log = logging.getLogger(__name__)


class PhotoStore(ABC):
    def __init__(self, cipher: Cipher) -> None:
        self._cipher = cipher

    def put(self, file_id: UUID, data: bytes) -> None:
        """Returns once the file would survive a power cut."""
        self.write(file_id, self._cipher.seal(data, place_of(file_id)))

    def get(self, file_id: UUID) -> bytes:
        sealed = self.read(file_id)
        if sealed is None:
            raise NotFoundError("This photo's image is no longer kept.")
        return self._cipher.open(sealed, place_of(file_id))

    def delete(self, file_id: UUID) -> None:
        """A failure must not fail work that has committed; the sweep takes the file later."""
        with suppress(UnavailableError):
            self.remove(file_id)

    @abstractmethod
    def write(self, file_id: UUID, sealed: bytes) -> None:
        """A reader sees the whole of the old file or the whole of the new."""

    @abstractmethod
    def read(self, file_id: UUID) -> bytes | None: ...

    @abstractmethod
    def remove(self, file_id: UUID) -> None: ...

    @abstractmethod
    def listing(self) -> dict[UUID, datetime]:
        """Every file, and when it was written."""


def place_of(file_id: UUID) -> str:
    return f"photo/{file_id}"


def unavailable(cause: object) -> UnavailableError:
    STORE_FAILURES.inc()
    log.warning("The photo store failed: %s", cause)
    return UnavailableError(f"The photo store is not available: {cause}. Try again.")


class FolderStore(PhotoStore):
    def __init__(self, folder: Path, cipher: Cipher) -> None:
        super().__init__(cipher)
        self.folder = folder
        with _reached():
            folder.parent.mkdir(mode=0o700, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)

    def __str__(self) -> str:
        return str(self.folder)

    def write(self, file_id: UUID, sealed: bytes) -> None:
        with _reached():
            write_durably(self.folder / file_id.hex, sealed)

    def read(self, file_id: UUID) -> bytes | None:
        with _reached():
            try:
                return (self.folder / file_id.hex).read_bytes()
            except FileNotFoundError:
                # A volume that is not mounted must not look like a photo that was deleted.
                self.folder.stat()
                return None

    def remove(self, file_id: UUID) -> None:
        with _reached():
            (self.folder / file_id.hex).unlink(missing_ok=True)

    def listing(self) -> dict[UUID, datetime]:
        files = {}
        with _reached():
            for path in self.folder.iterdir():
                with suppress(ValueError, FileNotFoundError):
                    files[UUID(path.name)] = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        return files


def write_durably(path: Path, data: bytes) -> None:
    # Named as a stored file is, so that the sweep takes one that a crash leaves behind.
    draft = path.with_name(uuid4().hex)
    try:
        draft.touch(mode=0o600)
        draft.write_bytes(data)
        move_durably(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_durably(draft: Path, path: Path) -> None:
    _sync(draft, os.O_RDWR)
    draft.replace(path)
    if os.name == "posix":
        _sync(path.parent, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _reached() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unavailable(error.strerror) from error
