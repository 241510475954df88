"""Pictures made on demand from a stored photo. Each takes one decode, and none is kept."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from cryptography.exceptions import InvalidTag

from adsum.gateway.kit.problems import NotFoundError
from adsum.gateway.kit.work import Runtime
from adsum.gateway.photos.tables import Photo
from adsum.vision.align import cut, resize
from adsum.vision.arrays import Pixels
from adsum.vision.decode import PhotoFile, encode_jpeg

SHEET_COLUMNS, TILE_SIDE = 16, 96
# A tile is this much larger than its box, to show the hair and chin.
_MARGIN = 1.35
_SCREEN_QUALITY = 85
_NEAR_ENOUGH = 0.9


def stored_file(runtime: Runtime, photo: Photo) -> PhotoFile:
    require_kept(photo)
    try:
        return PhotoFile(runtime.store.get(photo.id), photo.mirrored, photo.turns)
    except InvalidTag as error:
        raise NotFoundError("This photo's stored file is damaged. Send it again.") from error


def require_kept(photo: Photo) -> None:
    if photo.purged:
        raise NotFoundError("This photo is no longer kept. The marks that it made stand.")


@contextmanager
def pixels_of(runtime: Runtime, photo: Photo) -> Iterator[Pixels]:
    with runtime.pixels.decoded(stored_file(runtime, photo)) as pixels:
        yield pixels


def upright_jpeg(runtime: Runtime, photo: Photo, max_side: int | None = None) -> bytes:
    file = stored_file(runtime, photo)
    side = max(photo.width, photo.height)
    if max_side and side > max_side:
        # Halving is several times faster than any other ratio, and worth a slightly smaller result.
        shrink = next((n for n in (8, 4, 2) if side >= n * _NEAR_ENOUGH * max_side), 1)
        with runtime.pixels.decoded(file, shrink) as pixels:
            return encode_jpeg(_fitted(pixels, max_side), _SCREEN_QUALITY)
    if file.is_upright_jpeg:
        return file.data
    with runtime.pixels.decoded(file) as pixels:
        return encode_jpeg(pixels)


def _fitted(pixels: Pixels, max_side: int) -> Pixels:
    scale = min(max_side / max(pixels.shape), 1)
    height, width = (max(round(side * scale), 1) for side in pixels.shape[:2])
    return resize(pixels, width, height)


def face_sheet(runtime: Runtime, photo: Photo, boxes: Mapping[int, Sequence[int]]) -> bytes:
    """`boxes` are by tile."""
    rows = max(boxes, default=0) // SHEET_COLUMNS + 1
    sheet = np.full((rows, TILE_SIDE, SHEET_COLUMNS, TILE_SIDE, 3), 255, np.uint8)
    with pixels_of(runtime, photo) as pixels:
        for tile, box in boxes.items():
            sheet[tile // SHEET_COLUMNS, :, tile % SHEET_COLUMNS] = face_tile(pixels, box)
    return encode_jpeg(sheet.reshape(rows * TILE_SIDE, -1, 3), _SCREEN_QUALITY)


def face_tile(pixels: Pixels, box: Sequence[int]) -> Pixels:
    x, y, width, height = box
    step = _MARGIN * max(width, height) / TILE_SIDE
    centre = complex(x + (width - 1) / 2, y + (height - 1) / 2)
    return cut(pixels, centre - step * (1 + 1j) * (TILE_SIDE - 1) / 2, step, TILE_SIDE)
