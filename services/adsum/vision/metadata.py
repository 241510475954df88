"""Strips location, other metadata and embedded video from a photo, without re-encoding it.

Each function keeps only the parts that decoding needs, and raises ValueError or struct.error for
a file that ends early.
"""

import re
import struct
from collections.abc import Callable

from adsum.vision.heif import strip_heif

_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
_JPEG_END, _JPEG_COMMENT = 0xD9, 0xFE
_JPEG_APPLICATION = range(0xE0, 0xF0)
_JPEG_SCAN = 0xDA
# Each scan is a pass over the whole image; encoders write ten or so.
_MAX_SCANS = 100
_PNG_KEPT = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"iCCP", b"sRGB", b"gAMA", b"cHRM"}
_WEBP_KEPT = {b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ICCP", b"ANIM", b"ANMF"}
_WEBP_METADATA_FLAGS = 0b1100


def strip_jpeg(data: bytes) -> bytes:
    """Stops at the first image's end, where second pictures, gain maps and video begin."""
    view = memoryview(data)
    kept, position, scans = [view[:2]], 2, 0
    while marker := _JPEG_MARKER.search(data, position):
        start, kind = marker.start(), marker[0][1]
        if scans:
            kept.append(view[position:start])
        if kind == _JPEG_END:
            return b"".join([*kept, marker[0]])
        position = start + 2 + struct.unpack_from(">H", data, start + 2)[0]
        is_metadata = kind in _JPEG_APPLICATION or kind == _JPEG_COMMENT
        if not is_metadata or data.startswith((b"JFIF\0", b"ICC_PROFILE\0", b"Adobe"), start + 4):
            kept.append(view[start:position])
        scans += kind == _JPEG_SCAN
        if scans > _MAX_SCANS:
            break
    raise ValueError("no end of image")


def strip_png(data: bytes) -> bytes:
    kept, position, kind = [data[:8]], 8, b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, position)
        if kind in _PNG_KEPT:
            kept.append(data[position : position + length + 12])
        position += length + 12
    return b"".join(kept)


def strip_webp(data: bytes) -> bytes:
    kept, position = bytearray(b"WEBP"), 12
    while position < struct.unpack_from("<I", data, 4)[0] + 8:
        kind, length = struct.unpack_from("<4sI", data, position)
        end = position + 8 + length + length % 2
        if kind in _WEBP_KEPT:
            kept += data[position:end]
        position = end
    if kept[4:8] == b"VP8X":
        kept[12] &= ~_WEBP_METADATA_FLAGS
    return b"RIFF" + struct.pack("<I", len(kept)) + kept


# By Pillow's name for the format.
STRIPPERS: dict[str, Callable[[bytes], bytes]] = {
    "JPEG": strip_jpeg,
    "MPO": strip_jpeg,
    "PNG": strip_png,
    "WEBP": strip_webp,
    "AVIF": strip_heif,
    "HEIF": strip_heif,
}
