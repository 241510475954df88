"""The photo store: encrypted files in a folder."""

import os
from pathlib import Path
from uuid import UUID

from adsum.gateway.kit.cipher import Cipher
from adsum.gateway.kit.problems import NotFoundError, UnavailableError


class PhotoStore:
    def __init__(self, folder: Path, cipher: Cipher) -> None:
        self.folder, self._cipher = folder, cipher
        folder.mkdir(mode=0o700, exist_ok=True)

    def put(self, photo_id: UUID, data: bytes) -> None:
        """Returns once the file would survive a power cut."""
        try:
            with self._path(photo_id).open("wb") as file:
                file.write(self._cipher.seal(data, f"photo/{photo_id}"))
                file.flush()
                os.fsync(file.fileno())
            self._sync_folder()
        except OSError as error:
            raise UnavailableError(f"The photo could not be stored: {error.strerror}.") from error

    def get(self, photo_id: UUID) -> bytes:
        try:
            return self._cipher.open(self._path(photo_id).read_bytes(), f"photo/{photo_id}")
        except FileNotFoundError as error:
            raise NotFoundError("This photo's image is no longer kept.") from error

    def delete(self, photo_id: UUID) -> None:
        self._path(photo_id).unlink(missing_ok=True)

    def _path(self, photo_id: UUID) -> Path:
        return self.folder / photo_id.hex

    def _sync_folder(self) -> None:
        if os.name == "posix":
            descriptor = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
