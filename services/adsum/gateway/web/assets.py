"""The app's files, read once and named by a digest of them all."""

import gzip
import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from string import Template
from urllib.parse import urljoin

FOLDER = Path(__file__).parent

# `mimetypes` asks the operating system, and some Windows machines call a script plain text.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}


@dataclass(frozen=True)
class Asset:
    data: bytes
    media_type: str

    @cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.data)


@dataclass(frozen=True)
class App:
    version: str
    # By their paths below /app/{version}/.
    files: dict[str, Asset]
    # Those at the root, which have the version written into them.
    entries: dict[str, Asset]


@cache
def load_app() -> App:
    files, entries = _read(FOLDER / "static"), _read(FOLDER / "entries")
    digest = hashlib.sha256()
    for name, asset in (files | entries).items():
        digest.update(name.encode() + asset.data)
    version = digest.hexdigest()[:12]
    base = f"/app/{version}"
    values = {
        "base": base,
        "files": json.dumps([f"{base}/{name}" for name in files]),
        "styles": _links("stylesheet", base, (name for name in files if name.endswith(".css"))),
        # Otherwise the browser finds the modules one level of imports at a time.
        "modules": _links("modulepreload", base, _imported_by("js/main.js", files)),
    }
    filled = {
        name: Asset(Template(asset.data.decode()).substitute(values).encode(), asset.media_type)
        for name, asset in entries.items()
    }
    return App(version, files, filled)


def _read(folder: Path) -> dict[str, Asset]:
    return {
        path.relative_to(folder).as_posix(): Asset(path.read_bytes(), MEDIA_TYPES[path.suffix])
        for path in sorted(folder.rglob("*"))
        if path.suffix in MEDIA_TYPES
    }


def _imported_by(entry: str, files: dict[str, Asset]) -> list[str]:
    names = [entry]
    for name in names:
        for relative in re.findall(r' from "(\.[^"]+)";', files[name].data.decode()):
            if (imported := urljoin(name, relative)) not in names:
                names.append(imported)
    return names


def _links(relation: str, base: str, names: Iterable[str]) -> str:
    return "\n".join(f'<link rel="{relation}" href="{base}/{name}">' for name in names)
