"""Real faces, as portraits and as class photos."""

import io
from functools import cache

from PIL import ExifTags, Image

from adsum.cli.orl import compose_class, load_orl


@cache
def people():
    """Each person's pictures. Tests refer to a person by their place in this list."""
    return [pictures for pictures in load_orl().values() if len(pictures) >= 4]


def encoded(pixels, form="JPEG", **options):
    file = io.BytesIO()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(file, form, **({"quality": 95} | options))
    return file.getvalue()


def portrait(person, picture=0):
    return encoded(people()[person][picture])


def class_pixels(*persons, picture=0):
    """Picture 0 is the enrolled one, so a test of the rules does not hang on the model's skill."""
    return compose_class([people()[person][picture] for person in persons], front=120, back=90)[0]


def class_photo(*persons, picture=0, taken_at=None, offset=None, quality=95):
    """The faces come back in this order, from the left, when sorted by `box[0]`."""
    exif = Image.Exif()
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    if taken_at:
        tags[ExifTags.Base.DateTimeOriginal] = taken_at.replace("-", ":")
    if offset:
        tags[ExifTags.Base.OffsetTimeOriginal] = offset
    return encoded(class_pixels(*persons, picture=picture), exif=exif, quality=quality)
