"""Writes a small installation in today's format: `python -m tests.formats.make VERSION`.

Once a release has that version, its folder must never be written again.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from sqlalchemy import select

from adsum.gateway.kit.cipher import digest
from adsum.gateway.operations.backup import back_up
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import service as templates
from adsum.inference.server import serving
from adsum.inference.settings import InferenceSettings
from adsum.vision.align import KEPT_SIDE
from tests.support import accounts
from tests.support.api import Course
from tests.support.faces import encoded
from tests.support.installations import Installation

FORMATS = Path(__file__).parent
KEY = "the-encryption-key-of-the-format-tests"
BOXES = ([40, 50, 100, 130], [200, 50, 100, 130])


def drawing():
    """Stands in for a class photo, so that no real face is kept here."""
    picture = Image.new("RGB", (340, 240), "lightblue")
    draw = ImageDraw.Draw(picture)
    for (x, y, width, height), colour in zip(BOXES, ("peru", "wheat"), strict=True):
        draw.ellipse([x, y, x + width, y + height], colour)
        for eye in (x + 30, x + 70):
            draw.circle((eye, y + 50), 6, "black")
        draw.arc([x + 28, y + 75, x + 72, y + 105], 20, 160, "brown", 4)
    return picture


def add_portrait(runtime, student_id):
    """The API would refuse a drawing."""
    crop = np.asarray(drawing().crop((20, 45, 160, 185)).resize((KEPT_SIDE, KEPT_SIDE)))
    (sample,) = templates.samples_of(runtime, [crop], runtime.networks.model())
    with runtime.work() as work:
        student = work.db.scalars(select(Student).filter_by(student_id=student_id)).one()
        templates.add_portrait(work, student, sample)


def populate(api):
    """Gives an API key, and what it and the admin must be told in every later release."""
    course = Course(api, 4, enrol=False)
    accounts.teacher(course)
    key = accounts.key(api, ["read"], [course]).headers["Authorization"].split()[1]
    session, student = course.session(), f"/students/{course.ids[0]}"
    api.call("PUT", f"{student}/consent", {"granted": True})
    add_portrait(api.runtime, course.ids[0])
    photo = session.upload(encoded(drawing(), quality=70))
    found = photo["faces"] or [api.call("POST", f"/photos/{photo['id']}/faces", {"box": BOXES[0]})]
    session.name(found[0], 3)
    session.mark(1, "late")
    days = {"first_day": "2027-01-11", "last_day": "2027-01-12", "reason": "A field trip"}
    api.call("POST", f"{student}/leave", days)
    session.do("close")
    (template,) = api.items(f"{student}/photos")
    replies = [course.path, f"{course.path}/students", f"{session.path}/attendance", "/accounts"]
    replies += [f"{student}/leave", f"{student}/photos", f"{student}/consent"]
    files = [f"/photos/{photo['id']}/image", f"{student}/photos/{template['id']}/image"]
    return {
        "key": key,
        "course": course.path,
        "replies": {path: api.call("GET", path) for path in replies},
        "files": {path: digest(api.get(path).raise_for_status().content) for path in files},
    }


def main(version):
    folder = FORMATS / version
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with (
        tempfile.TemporaryDirectory() as data,
        serving(InferenceSettings(device="cpu"), "127.0.0.1:0") as (_, port),
    ):
        own = Installation(Path(data), encryption_key=KEY, inference_address=f"127.0.0.1:{port}")
        with own.served() as api:
            expected = populate(api)
            back_up(api.runtime, folder / "backup.zip")
        shutil.make_archive(folder / "data", "zip", data)
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main(str(int(sys.argv[1])))
