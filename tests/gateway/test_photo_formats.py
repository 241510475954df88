"""Photos as phones make them give the register that a plain JPEG gives."""

import io
import struct
import uuid
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.support.api import Api, Course
from tests.support.faces import class_pixels, encoded, people

pytestmark = pytest.mark.one_database

# What a camera does to upright pixels when it writes each EXIF orientation.
STORED_AS = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE",
             6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270"}  # fmt: skip
SECRET = b"where the school is"


def exif(orientation=1):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = SECRET.decode()
    return tags.tobytes()


def oriented(form, orientation):
    def save(image):
        stored = image.transpose(Image.Transpose[STORED_AS[orientation]])
        return encoded(stored, form, exif=exif(orientation))

    return save


def tagged(form, **options):
    return lambda image: encoded(image, form, exif=exif(), xmp=SECRET, **options)


def motion(form):
    return lambda image: (
        encoded(image, form) + struct.pack(">I4s", 8 + len(SECRET), b"mpvd") + SECRET
    )


FORMS = {
    **{form: tagged(form) for form in ("JPEG", "PNG", "WEBP", "AVIF", "HEIF")},
    "progressive": tagged("JPEG", progressive=True, comment=SECRET),
    "restart markers": tagged("JPEG", restart_marker_rows=1),
    "CMYK": lambda image: encoded(image.convert("CMYK")),
    "grey": lambda image: encoded(image.convert("L")),
    "16-bit": lambda image: encoded(np.asarray(image.convert("L")).astype(np.uint16) * 257, "PNG"),
    "alpha": lambda image: encoded(image.convert("RGBA"), "PNG"),
    "MPO, as Ultra HDR is": lambda image: encoded(
        image, "MPO", save_all=True, append_images=[image.rotate(90)]
    ),
    "motion JPEG": motion("JPEG"),
    "motion HEIC": motion("HEIF"),
    **{f"JPEG orientation {n}": oriented("JPEG", n) for n in STORED_AS},
    **{
        f"{form} orientation {n}": oriented(form, n)
        for form in ("PNG", "WEBP", "AVIF", "HEIF")
        for n in (5, 6)
    },
    **{
        f"untagged {turn}": lambda image, turn=turn: encoded(image.rotate(turn, expand=True))
        for turn in (90, 180, 270)
    },
}


@pytest.fixture(scope="module")
def course(gateway):
    with Api(gateway.url) as api:
        yield Course(api)


@pytest.fixture(scope="module")
def upright():
    return Image.fromarray(np.ascontiguousarray(class_pixels(3, 9, 0, 1)[:, 30:790]))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_register_and_keeps_no_metadata(course, gateway, upright, form):
    plain = course.session().upload(encoded(upright))
    session = course.session()
    photo = session.upload(FORMS[form](upright))
    assert session.statuses() == ["present", "present", "unconfirmed", "present"]
    boxes = [[face["box"] for face in each["faces"]] for each in (plain, photo)]
    assert np.abs(np.subtract(*boxes)).max() <= 6

    shown = Image.open(io.BytesIO(course.api.get(f"/photos/{photo['id']}/image").content))
    assert (shown.format, shown.size) == ("JPEG", upright.size)
    assert np.abs(np.asarray(shown.convert("L"), int) - upright.convert("L")).mean() < 3
    assert SECRET not in gateway.runtime.store.get(uuid.UUID(photo["id"]))


@pytest.mark.parametrize("form", ["JPEG", "progressive", "PNG", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.98])
def test_a_cut_file_is_refused_and_changes_nothing(course, gateway, upright, form, share):
    data, session = FORMS[form](upright), course.session()
    files = set(gateway.runtime.store.folder.iterdir())
    detail = course.api.refusal(
        422, "POST", f"{session.path}/photos", file=data[: int(share * len(data))]
    )
    assert "cut short" in detail
    assert course.api.items(f"{session.path}/photos") == []
    assert set(gateway.runtime.store.folder.iterdir()) == files


def png_claiming(side):
    header = b"IHDR" + struct.pack(">II5B", side, side, 8, 2, 0, 0, 0)
    small = encoded(np.zeros((1, 1, 3), np.uint8), "PNG")
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize(
    ("make", "status", "cause"),
    [(bytes, 422, "empty"), (lambda: b"%PDF-1.7", 422, "not a JPEG"),
     (lambda: png_claiming(9000), 413, "70 megapixels"),
     (lambda: png_claiming(90_000), 413, "70 megapixels"),
     (lambda: bytes(65 * 2**20), 413, "64 MB")],
)  # fmt: skip
def test_what_is_no_photo_is_refused_with_the_cause(course, make, status, cause):
    assert cause in course.api.refusal(
        status, "POST", f"{course.session().path}/photos", file=make()
    )


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (640, 480)])
def test_a_photo_of_nobody_has_no_faces(course, size):
    assert course.session().upload(encoded(Image.new("RGB", size, "grey")))["faces"] == []


def test_a_selfie_that_fills_the_frame_is_one_face(course):
    selfie = Image.fromarray(people()[2][0]).resize((2760, 3360), Image.BICUBIC)
    faces = course.session().upload(encoded(selfie))["faces"]
    assert [face["student_id"] for face in faces] == [course.ids[2]]
