"""What a classroom does to a face: hides it, lights it badly, shrinks it and blurs it."""

import cv2
import numpy as np
from numpy.random import Generator

from adsum.vision.align import TEMPLATE, cut, resize
from adsum.vision.arrays import Pixels

# A face's box is about this share of its aligned crop's width.
FACE_SHARE = 0.72


def classroom_view(crop: Pixels, side: int, rng: Generator) -> Pixels:
    """A random view of an aligned crop, at the network's input size."""
    crop = loosely_aligned(crop, rng, spread=0.03 if rng.random() < 0.1 else 0.009)
    if rng.random() < 0.5:
        crop = cv2.flip(crop, 1)
    return degraded(crop, side, rng)


def degraded(crop: Pixels, side: int, rng: Generator) -> Pixels:
    """Everything that leaves the face where it is."""
    if rng.random() < 0.18:
        crop = (masked, behind_glasses, behind_someone, behind_someone)[rng.integers(4)](crop, rng)
    if rng.random() < 0.55:
        face_width = np.exp(rng.uniform(np.log(20), np.log(70)))
        return resize(far_away(crop, face_width, rng), side, side)
    return badly_lit(resize(crop, side, side), rng)


def loosely_aligned(crop: Pixels, rng: Generator, spread: float) -> Pixels:
    side = len(crop)
    origin, step = jittered_frame(side, rng, spread)
    return cut(crop, origin, step, side)


def jittered_frame(side: int, rng: Generator, spread: float) -> tuple[complex, complex]:
    """A crop's frame, shifted, turned and zoomed about its centre."""
    across, down, zoom, turn = rng.normal(0, spread, 4)
    step = np.exp(complex(2 * zoom, 2.5 * turn))
    centre = (side - 1) / 2 * (1 + 1j)
    return centre * (1 - step) + complex(across, down) * side, step


def far_away(crop: Pixels, face_width: float, rng: Generator) -> Pixels:
    """The crop as a phone records a face this many pixels wide."""
    side = min(round(face_width / FACE_SHARE), len(crop))
    small = badly_lit(resize(crop, side, side), rng)
    blur = rng.uniform(0.3, 1.2) * rng.uniform(0.75, 1.25, 2)
    small = cv2.GaussianBlur(small, (7, 7), blur[0], sigmaY=blur[1])
    noise = rng.standard_normal(small.shape, np.float32) * rng.uniform(0, 7)
    noisy = np.clip(small + noise, 0, 255).astype(np.uint8)
    _, jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 96))])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def badly_lit(crop: Pixels, rng: Generator) -> Pixels:
    if rng.random() < 0.04:
        crop = cv2.cvtColor(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.3:
        return crop
    gamma, exposure = np.exp(rng.normal(0, 0.2)), rng.uniform(0.55, 1.1)
    cast = np.exp(rng.normal(0, 0.05, 3))
    curves = (np.linspace(0, 1, 256)[:, None] ** gamma * cast * exposure * 255).astype(np.float32)
    ramp = np.linspace(-1, 1, len(crop), dtype=np.float32)
    across, down = rng.normal(0, 0.15, 2).tolist()
    window_light = np.exp(across * ramp[None, :] + down * ramp[:, None])
    return cv2.convertScaleAbs(cv2.LUT(crop, curves[:, None]) * window_light[..., None])


def masked(crop: Pixels, rng: Generator) -> Pixels:
    top = rng.uniform(0.52, 0.62)
    outline = [(0.17, top + 0.06), (0.5, top), (0.83, top + 0.06), (0.74, 0.93), (0.5, 1.03),
               (0.26, 0.93)]  # fmt: skip
    points = (np.array(outline) + rng.normal(0, 0.015, (6, 2))) * len(crop)
    return cv2.fillPoly(crop.copy(), [points.astype(np.int32)], _colour(rng, 256), cv2.LINE_AA)


def behind_glasses(crop: Pixels, rng: Generator) -> Pixels:
    crop, side = crop.copy(), len(crop)
    eyes = [(int(eye.real), int(eye.imag)) for eye in TEMPLATE[:2] * side]
    lens = (int(side * rng.uniform(0.11, 0.14)), int(side * rng.uniform(0.07, 0.11)))
    colour = _colour(rng, 90)
    rim = -1 if rng.random() < 0.3 else int(rng.integers(1, 3))
    for eye in eyes:
        cv2.ellipse(crop, eye, lens, 0, 0, 360, colour, rim, cv2.LINE_AA)
    bridge = (eyes[0][0] + lens[0], eyes[0][1]), (eyes[1][0] - lens[0], eyes[1][1])
    return cv2.line(crop, *bridge, colour, 2, cv2.LINE_AA)


def behind_someone(crop: Pixels, rng: Generator) -> Pixels:
    """A head, a hand or a laptop that reaches in from an edge."""
    side = len(crop)
    centre = side * (0.5 + 0.5j + rng.uniform(0.55, 0.75) * np.exp(2j * np.pi * rng.random()))
    width, height = (side * rng.uniform(0.22, 0.42, 2)).astype(int).tolist()
    at = (int(centre.real), int(centre.imag))
    return cv2.ellipse(crop.copy(), at, (width, height), 0, 0, 360, _colour(rng, 220), -1)


def _colour(rng: Generator, brightest: int) -> list[float]:
    return [float(value) for value in rng.integers(brightest) * rng.uniform(0.6, 1, 3)]
