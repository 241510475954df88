"""Turns a photo file, known by its content, into upright pixels and a copy that is safe to keep."""

import io
import struct
from dataclasses import dataclass, field
from datetime import datetime
from math import ceil

import cv2
import numpy as np
import pillow_heif
import simplejpeg
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.JpegImagePlugin import get_sampling

from adsum.errors import AdsumError
from adsum.vision.align import shrunk
from adsum.vision.arrays import Pixels
from adsum.vision.metadata import STRIPPERS

MAX_BYTES = 64 * 2**20
MAX_PIXELS = 70_000_000

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF")
# An EXIF orientation as: is it mirrored, then how many quarter turns clockwise set it upright.
_ORIENTATIONS = {2: (True, 0), 3: (False, 2), 4: (True, 2), 5: (True, 3), 6: (False, 1),
                 7: (True, 1), 8: (False, 3)}  # fmt: skip
_ROTATIONS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


class UnreadablePhotoError(AdsumError):
    pass


class OversizedPhotoError(AdsumError):
    pass


@dataclass(frozen=True)
class PhotoFile:
    """A photo's own compressed pixels, stripped of metadata but for these few facts."""

    data: bytes = field(repr=False)
    mirrored: bool = False
    turns: int = 0
    # Has no offset unless the camera wrote one.
    taken_at: datetime | None = None

    @property
    def pixel_count(self) -> int:
        width, height = _opened(self.data).size
        return width * height

    def pixels(self, shrink: int = 1) -> Pixels:
        """Shrunk by 2, 4 or 8, a JPEG decodes faster."""
        try:
            stored = _stored_pixels(self.data, shrink)
        except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
            raise _damaged() from error
        return turned(cv2.flip(stored, 1) if self.mirrored else stored, self.turns)

    @property
    def is_upright_jpeg(self) -> bool:
        return _is_plain_jpeg(_opened(self.data)) and not (self.mirrored or self.turns)


def read_photo(data: bytes) -> PhotoFile:
    """Check a file and strip it, without decoding its pixels."""
    if not data:
        raise UnreadablePhotoError("The file is empty.")
    if len(data) > MAX_BYTES:
        raise OversizedPhotoError(f"The file is larger than the limit of {MAX_BYTES // 2**20} MB.")
    try:
        image = _opened(data)
        if image.width * image.height > MAX_PIXELS:
            raise _too_many_pixels()
        stripped = STRIPPERS[str(image.format)](data)
        if image.format == "PNG":
            # Decoding skips the checksums, and can turn a damaged stream into noise.
            _opened(stripped).verify()
        # Pillow would decode a PNG's pixels to look for EXIF behind them.
        exif = Image.Image.getexif(image)
    except Image.DecompressionBombError as error:
        raise _too_many_pixels() from error
    except UnidentifiedImageError as error:
        raise UnreadablePhotoError(
            "The file is not a JPEG, HEIC, PNG, WebP or AVIF image, or it is cut short."
        ) from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, struct.error) as error:
        raise _damaged() from error
    mirrored, turns = _ORIENTATIONS.get(exif.get(ExifTags.Base.Orientation, 1), (False, 0))
    return PhotoFile(stripped, mirrored, turns, _capture_time(exif))


def turned(image: Pixels, turns: int) -> Pixels:
    """Turn clockwise by quarters."""
    return cv2.rotate(image, _ROTATIONS[turns % 4]) if turns % 4 else image


def encode_jpeg(image: Pixels, quality: int = 92) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode_jpeg(data: bytes, least: tuple[int, int] = (0, 0)) -> Pixels:
    """Given a `least` width and height, at the smallest scale that is as large."""
    # OpenCV decodes into memory of its own and then copies, which takes nearly twice as long.
    # Not strict, since many phones write harmless faults.
    return simplejpeg.decode_jpeg(
        data, min_width=least[0], min_height=least[1], strict=False, fastupsample=True
    )


def _opened(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data), formats=_FORMATS)


def _is_plain_jpeg(image: Image.Image) -> bool:
    """Grey, or colour with one of the three usual kinds of subsampling."""
    return image.format == "JPEG" and (image.mode == "L" or get_sampling(image) != -1)


def _stored_pixels(data: bytes, shrink: int) -> Pixels:
    image = _opened(data)
    if _is_plain_jpeg(image):
        return decode_jpeg(data, (ceil(image.width / shrink), ceil(image.height / shrink)))
    if image.mode == "I;16":
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return shrunk(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), shrink)


def _capture_time(exif: Image.Exif) -> datetime | None:
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    moment = str(tags.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ")
    offset = str(tags.get(ExifTags.Base.OffsetTimeOriginal, "")).strip("\0 :")
    try:
        taken_at = datetime.fromisoformat(moment.replace(":", "-", 2) + offset)
    except ValueError:
        return None
    # A camera whose clock was never set writes a date long past.
    return taken_at if 2005 <= taken_at.year < 3000 else None


def _damaged() -> UnreadablePhotoError:
    return UnreadablePhotoError("The image is cut short or damaged. Send the original file again.")


def _too_many_pixels() -> OversizedPhotoError:
    return OversizedPhotoError(
        f"The image has more than the limit of {MAX_PIXELS // 10**6} megapixels."
    )
