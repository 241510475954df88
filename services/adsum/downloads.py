"""Fetches and caches the few files that are not shipped in the package."""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

from adsum.errors import AdsumError


class DownloadError(AdsumError):
    pass


def cache_folder() -> Path:
    folder = Path(os.environ.get("ADSUM_CACHE_DIR") or platformdirs.user_cache_path("adsum"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def checked(path: Path, sha256: str) -> bytes:
    data = path.read_bytes()
    if (found := hashlib.sha256(data).hexdigest()) != sha256:
        raise AdsumError(f"{path} has the SHA-256 {found}, not the expected {sha256}.")
    return data


def write_whole(path: Path, data: bytes) -> None:
    """Another process that starts at the same time sees all of the file or none of it."""
    unfinished = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    unfinished.write_bytes(data)
    unfinished.replace(path)


def hub_file(repository: str, name: str) -> Path:
    import huggingface_hub  # Slow to import, and needed only until the file is cached.

    try:
        return Path(huggingface_hub.hf_hub_download(repository, name))
    except Exception as error:  # Its failures share no base class.
        raise DownloadError(f"Hugging Face did not serve {repository}/{name}: {error}") from error


def wheel(requirement: str, sha256: str) -> bytes:
    """A wheel as an archive to read. It is never installed, so one platform's serves all."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps",
                   "--dest", folder, "--only-binary", ":all:", "--platform", "manylinux2014_x86_64",
                   "--python-version", "3.11", requirement]  # fmt: skip
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            raise DownloadError(f"pip could not download {requirement}: {result.stderr.strip()}")
        return checked(next(Path(folder).iterdir()), sha256)
