"""When a retake would help."""

import cv2
import numpy as np
import pytest

from adsum.cli.orl import compose_class
from tests.support.api import Course
from tests.support.faces import class_pixels, encoded, people

PHOTOS = {
    "sharp": (lambda: class_pixels(0, 1, 2), []),
    "empty": (lambda: np.full((300, 400, 3), 180, np.uint8), ["no_faces"]),
    "far": (
        lambda: compose_class([each[0] for each in people()[:14]], front=60, back=22)[0],
        ["faces_too_small"],
    ),
    "out of focus": (lambda: cv2.GaussianBlur(class_pixels(0, 1, 2), (0, 0), 4), ["blurred"]),
    "shaken": (lambda: cv2.blur(class_pixels(0, 1, 2), (19, 1)), ["blurred"]),
}


@pytest.mark.one_database
@pytest.mark.parametrize("name", PHOTOS)
def test_advice_names_what_is_wrong_with_a_photo(api, name):
    make, codes = PHOTOS[name]
    photo = Course(api, students=0).session().upload(encoded(make()))
    assert [advice["code"] for advice in photo["advice"]] == codes


def test_advice_ends_once_no_face_is_in_doubt(api):
    session = Course(api, students=0).session()
    photo = session.upload(encoded(PHOTOS["out of focus"][0]()))
    assert photo["advice"]
    for face in photo["faces"]:
        session.name(face, None)
    assert api.call("GET", f"/photos/{photo['id']}")["advice"] == []
