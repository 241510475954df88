"""The one alignment that training and serving share."""

import cv2
import numpy as np
from numpy.typing import NDArray

from adsum.vision.arrays import FindLandmarks, Floats, Pixels

# Crops are kept at the size that ArcFace-style models take, so any model can embed them again.
KEPT_SIDE = 112
LANDMARKER_SIDE = 48
# Landmarks that moved by this share of the crop were seen too far askew to be settled.
UNSETTLED = 0.05

# Positions as x + iy.
Points = NDArray[np.complex128]

# The ArcFace five-point template, as shares of the crop's side from its outer corner.
TEMPLATE = (
    np.array([38.2946, 73.5318, 56.0252, 41.5493, 70.7299])
    + np.array([51.6963, 51.5014, 71.7366, 92.3655, 92.2041]) * 1j
    + (0.5 + 0.5j)
) / KEPT_SIDE


def align(image: Pixels, landmarks: Floats, side: int) -> Pixels:
    """Cut an upright crop for each face: (n, side, side, 3)."""
    crops = np.empty((len(landmarks), side, side, 3), np.uint8)
    for crop, origin, step in zip(crops, *frames(landmarks, side), strict=True):
        crop[:] = cut(image, origin, step, side)
    return crops


def refine(image: Pixels, landmarks: Floats, find_landmarks: FindLandmarks) -> Floats:
    """Look again at each face, enlarged: the detector's own landmarks are coarse."""
    if not len(landmarks):
        return landmarks
    better = _corrected(image, landmarks, find_landmarks)
    moves = np.linalg.norm(better - landmarks, axis=2).mean(axis=1)
    if (unsettled := moves > UNSETTLED * np.abs(frames(better, 1)[1])).any():
        better[unsettled] = _corrected(image, better[unsettled], find_landmarks)
    return better


def _corrected(image: Pixels, landmarks: Floats, find_landmarks: FindLandmarks) -> Floats:
    origins, steps = frames(landmarks, LANDMARKER_SIDE)
    in_crops = as_complex(find_landmarks(align(image, landmarks, LANDMARKER_SIDE)))
    return as_pairs(origins[:, None] + steps[:, None] * in_crops)


def frames(landmarks: Floats, side: int) -> tuple[Points, Points]:
    """Where each face's crop lies in the image, as the `origin` and `step` that `cut` takes."""
    # As complex numbers, the least-squares similarity from template to face is one division.
    template = TEMPLATE * side - (0.5 + 0.5j)
    points = as_complex(landmarks)
    centred = template - template.mean()
    steps = points @ centred.conj() / (centred @ centred.conj())
    return points.mean(axis=1) - steps * template.mean(), steps


def as_complex(pairs: Floats) -> Points:
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1], np.complex128)


def as_pairs(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1).astype(np.float32)


def cut(image: Pixels, origin: complex, step: complex, side: int) -> Pixels:
    """Sample a square whose pixel u + iv lies at `origin + step * (u + iv)` in the image."""
    # A warp reads four pixels for each that it writes, so a large face is sampled finely and
    # then averaged; otherwise its noise and hair would alias.
    fine = min(int(abs(step) + 0.7), 8) or 1
    step /= fine
    origin -= step * (1 + 1j) * (fine - 1) / 2
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    square = cv2.warpAffine(
        image,
        matrix,
        (side * fine, side * fine),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return square if fine == 1 else resize(square, side, side)


def shrunk(image: Pixels, times: int) -> Pixels:
    """By a power of two. Halving whole pairs of pixels is OpenCV's fast path, and is exact."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    if times < 2 or not height or not width:
        return image
    return shrunk(resize(image[: height * 2, : width * 2], width, height), times // 2)


def resize(image: Pixels, width: int, height: int) -> Pixels:
    if image.shape[1] > 8 * width and image.shape[0] > 8 * height:
        return resize(shrunk(image, 2), width, height)
    method = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=method)
