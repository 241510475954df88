"""Keeps the detector's graph once it is built: importing `onnx` is half of a service's start."""

import hashlib
from pathlib import Path

from adsum import downloads

_RECIPE = ("yunet_graph.py", "yunet_source.py")


def load_yunet(folder: Path | None = None) -> bytes:
    """A folder that the user names is read each time, so it needs no cache to write to."""
    if folder:
        return _built(folder)
    recipe = b"".join(Path(__file__).with_name(name).read_bytes() for name in _RECIPE)
    cached = downloads.cache_folder() / f"yunet-{hashlib.sha256(recipe).hexdigest()[:16]}.onnx"
    if not cached.exists():
        downloads.write_whole(cached, _built(None))
    return cached.read_bytes()


def _built(folder: Path | None) -> bytes:
    from adsum.inference.yunet_source import build_yunet

    return build_yunet(folder)
