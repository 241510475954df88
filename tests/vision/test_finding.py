from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adsum.cli.orl import compose_class
from adsum.vision import detections
from adsum.vision.align import TEMPLATE, as_pairs, frames, refine, resize
from adsum.vision.decode import turned
from adsum.vision.locate import find_faces
from adsum.vision.upright import find_upright
from tests.support.faces import people


def crowd(count, **layout):
    return compose_class([people()[seat % len(people())][0] for seat in range(count)], **layout)


def boxes_at(found, centres):
    """How many boxes hold each centre."""
    offsets = np.array(centres)[:, None] - found[:, :2]
    return ((offsets >= 0) & (offsets <= found[:, 2:4])).all(axis=2).sum(axis=1)


def on_a_wall(photo, centres, width=4032, height=3024):
    wall = np.full((height, width, 3), 180, np.uint8)
    wall[40 : 40 + photo.shape[0], 40 : 40 + photo.shape[1]] = photo
    return wall, np.array(centres) + 40


def test_500_faces_down_to_20_pixels_are_each_found_once(engine):
    # A face is three quarters of its picture's width.
    photo, centres = on_a_wall(*crowd(500, columns=25, front=100, back=26))
    counts = boxes_at(find_faces(photo, engine.detect), centres)
    assert counts.max() == 1
    assert counts.mean() >= 0.99


def test_a_lone_small_face_in_an_empty_hall_is_found(engine):
    photo, centres = on_a_wall(*crowd(1, columns=1, front=36, back=36))
    assert boxes_at(find_faces(photo, engine.detect), centres).tolist() == [1]


@pytest.mark.parametrize("width", [92, 700, 3000])
def test_a_face_that_fills_the_frame_is_found(engine, width):
    selfie = resize(people()[0][0], width, width * 112 // 92)
    assert detections.sizes(find_faces(selfie, engine.detect)).max() > width / 2


@pytest.mark.parametrize("turns", range(4))
def test_a_crowd_of_small_faces_is_stood_upright(engine, turns):
    photo, _ = crowd(21, front=30, back=20)
    found, upright, _ = find_upright(
        turned(photo, turns), partial(find_faces, detect=engine.detect)
    )
    assert (found + turns) % 4 == 0
    assert np.array_equal(upright, photo)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 3), (31, 33)])
def test_a_sliver_of_a_photo_has_no_faces(engine, shape):
    assert not len(find_faces(np.zeros((*shape, 3), np.uint8), engine.detect))


@given(st.floats(0.2, 30), st.floats(-3, 3), st.floats(-500, 4000), st.floats(-500, 4000))
def test_alignment_recovers_any_place_size_and_tilt(scale, tilt, x, y):
    origin, step = complex(x, y), scale * np.exp(1j * tilt)
    landmarks = as_pairs(origin + step * (TEMPLATE * 64 - (0.5 + 0.5j)))
    (found_origin,), (found_step,) = frames(landmarks[None], 64)
    assert abs(found_origin - origin) < 0.01
    assert abs(found_step - step) < 0.001


def test_landmarks_that_start_far_off_end_where_good_ones_do(engine):
    photo, _ = crowd(28)
    good = refine(
        photo, detections.landmarks(find_faces(photo, engine.detect)), engine.find_landmarks
    )
    sides = np.abs(frames(good, 1)[1])[:, None, None]
    centres = good.mean(axis=1, keepdims=True)
    askew = (centres + 0.7 * (good - centres) + 0.09 * sides).astype(np.float32)
    errors = np.abs(refine(photo, askew, engine.find_landmarks) - good) / sides
    assert errors.mean() < 0.006
