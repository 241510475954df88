"""Strips HEIC and AVIF files, which share one container (ISO/IEC 23008-12).

Items are found by their offsets in the file, so what is dropped is zeroed where it lies.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

_METADATA_ITEMS = {b"Exif", b"mime", b"uri "}
_IN_FILE, _IN_IDAT = 0, 1


class _Box(NamedTuple):
    kind: bytes
    start: int
    body: int
    end: int


def strip_heif(data: bytes) -> bytes:
    meta = _child(data, 0, len(data), b"meta")
    kept = bytearray(len(data))
    kept[: meta.end] = data[: meta.end]
    dropped = set()
    for item, type_at in _item_types(data, _child(data, meta.body + 4, meta.end, b"iinf")):
        if data[type_at : type_at + 4] in _METADATA_ITEMS:
            kept[type_at : type_at + 4] = b"skip"  # Decoders pass over a type they do not know.
            dropped.add(item)

    last = meta.end
    locations = _child(data, meta.body + 4, meta.end, b"iloc")
    for item, method, offset, length in _extents(data, locations):
        if method == _IN_IDAT:
            offset += _child(data, meta.body + 4, meta.end, b"idat").body
        if offset + length > len(data):
            raise ValueError("an item lies past the end")
        if item in dropped:
            kept[offset : offset + length] = bytes(length)
        elif method == _IN_FILE:
            kept[offset : offset + length] = data[offset : offset + length]
            last = max(last, offset + length)
    if last > meta.end:
        struct.pack_into(">I4s", kept, meta.end, last - meta.end, b"mdat")
    return bytes(kept[:last])


def _boxes(data: bytes, start: int, end: int) -> Iterator[_Box]:
    while start < end:
        size, kind = struct.unpack_from(">I4s", data, start)
        body = start + 8
        if size == 1:
            size, body = struct.unpack_from(">Q", data, body)[0], body + 8
        box = _Box(kind, start, body, start + size if size else end)
        if not body <= box.end <= end:
            raise ValueError("a box lies past the end")
        yield box
        start = box.end


def _child(data: bytes, start: int, end: int, kind: bytes) -> _Box:
    for box in _boxes(data, start, end):
        if box.kind == kind:
            return box
    raise ValueError(f"no {kind!r} box")


def _item_types(data: bytes, info: _Box) -> Iterator[tuple[int, int]]:
    """Each item's number, and where its four-letter type is written."""
    for entry in _boxes(data, info.body + (8 if data[info.body] else 6), info.end):
        number_end = entry.body + (8 if data[entry.body] >= 3 else 6)
        yield int.from_bytes(data[entry.body + 4 : number_end]), number_end + 2


def _extents(data: bytes, locations: _Box) -> Iterator[tuple[int, int, int, int]]:
    """Item, construction method, offset and length of each run of bytes."""
    position = locations.body

    def take(size: int) -> int:
        nonlocal position
        position += size
        if position > locations.end:
            raise ValueError("the item locations end early")
        return int.from_bytes(data[position - size : position])

    version = take(4) >> 24
    offset_size, length_size = divmod(take(1), 16)
    base_size, index_size = divmod(take(1), 16)
    number_size = 4 if version == 2 else 2
    for _ in range(take(number_size)):
        item, method = take(number_size), take(2) % 16 if version else _IN_FILE
        take(2)
        base = take(base_size)
        for _ in range(take(2)):
            take(index_size if version else 0)
            offset, length = base + take(offset_size), take(length_size)
            if not length:
                raise ValueError("an item has no length")
            yield item, method, offset, length
