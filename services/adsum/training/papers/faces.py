"""Reads one folder a person into the views of each face that the methods take."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from adsum.errors import AdsumError
from adsum.vision import detections
from adsum.vision.align import KEPT_SIDE, align, cut, frames, refine, resize
from adsum.vision.arrays import Detect, FindLandmarks, Floats, Pixels
from adsum.vision.decode import UnreadablePhotoError, read_photo
from adsum.vision.portrait import UnusablePortraitError, choose_subject, find_subject, glance
from adsum.vision.pose import poses

# The size of an ORL picture, which the online-training paper crops its own faces to.
HEAD_WIDTH, HEAD_HEIGHT = 92, 112
# Research sets come in these formats, and no phone writes them.
PLAIN_SUFFIXES = (".pgm", ".ppm", ".pnm", ".bmp", ".tif", ".tiff", ".gif")


class Face(NamedTuple):
    # For the networks: the product's own crop.
    aligned: Pixels
    # For the methods that compare pixels: the whole head.
    head: Pixels
    yaw: float


@dataclass
class Folder:
    faces: list[Face] = field(default_factory=list)
    # Whose each face is.
    names: list[str] = field(default_factory=list)
    # How many files were passed over, by cause.
    skipped: Counter[str] = field(default_factory=Counter)
    # Ready-cropped pictures in which no face was found. They count like the others.
    undetected: int = 0
    # The pictures are crops of one size, so each is its own `head`, as in the papers.
    uniform: bool = False


class _Picture(NamedTuple):
    shape: tuple[int, ...]
    small: Pixels
    face: Face | None = None
    # As shares of the picture's width and height.
    landmarks: Floats | None = None
    face_width: float = 0


def person_files(folder: Path) -> list[Path]:
    paths = (path for path in folder.glob("*/**/*") if path.is_file())
    return sorted(p for p in paths if not any(n[0] == "." for n in p.relative_to(folder).parts))


def read_pixels(path: Path) -> Pixels:
    data = path.read_bytes()
    if not data or path.suffix.lower() not in PLAIN_SUFFIXES:
        return read_photo(data).pixels()
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    if pixels is None:
        raise UnreadablePhotoError("The image is cut short or damaged.")
    return pixels


class Reader:
    """Looks at each file once, however often its folder is read."""

    def __init__(self, detect: Detect, find_landmarks: FindLandmarks) -> None:
        self._detect, self._find_landmarks = detect, find_landmarks
        self._pictures: dict[bytes, _Picture | None] = {}

    def folder(self, path: Path, uniform: bool | None = None) -> Folder:
        """`uniform` makes a test folder's heads like those of the training folder."""
        folder, owned = Folder(), dict[bytes, tuple[str, _Picture]]()
        for file in tqdm(person_files(path), "Reading", unit="file", disable=None, leave=False):
            key = hashlib.sha256(file.read_bytes()).digest()
            if key not in self._pictures:
                self._pictures[key] = self._picture_or_none(file)
            if (picture := self._pictures[key]) is None:
                folder.skipped["not a picture"] += 1
            elif key in owned:  # It would be tested against itself.
                folder.skipped["a copy of another"] += 1
            else:
                owned[key] = file.relative_to(path).parts[0], picture
        _fill(folder, list(owned.values()), uniform)
        if not folder.faces:
            raise AdsumError(
                f"No face was found in {path}. It must hold one folder of pictures a person."
            )
        return folder

    def face(self, path: Path, uniform: bool) -> Face:
        picture = self._picture(read_pixels(path))
        if picture.face is None:
            raise UnusablePortraitError("No one clear face was found.")
        return picture.face._replace(head=picture.small) if uniform else picture.face

    def _picture_or_none(self, file: Path) -> _Picture | None:
        try:
            pixels = read_pixels(file)
        except AdsumError:
            return None
        return self._picture(pixels)

    def _picture(self, pixels: Pixels) -> _Picture:
        try:
            upright, subject = self._subject(pixels)
        except UnusablePortraitError:
            return _Picture(pixels.shape, resize(pixels, HEAD_WIDTH, HEAD_HEIGHT))
        landmarks = refine(upright, detections.landmarks(subject), self._find_landmarks)
        size = np.array(upright.shape[1::-1])
        small = resize(upright, HEAD_WIDTH, HEAD_HEIGHT)
        share = float(subject[0, detections.WIDTH] / size[0])
        return _Picture(pixels.shape, small, _views(upright, landmarks), landmarks / size, share)

    def _subject(self, pixels: Pixels) -> tuple[Pixels, Floats]:
        if max(pixels.shape) > 256:
            return find_subject(pixels, self._detect)
        # A picture this small is a ready-made crop: upright, with a large face.
        return pixels, choose_subject(glance(pixels, self._detect, side=128), pixels)


def _fill(folder: Folder, owned: Sequence[tuple[str, _Picture]], uniform: bool | None) -> None:
    found = [picture for _, picture in owned if picture.face]
    if not found:
        return
    cropped = np.median([picture.face_width for picture in found]) >= 0.5
    shape, count = Counter(picture.shape for picture in found).most_common(1)[0]
    one_size = bool(cropped and count >= 0.9 * len(found))
    folder.uniform = one_size if uniform is None else uniform
    usual = _usual_landmarks(found)
    for name, picture in owned:
        face = picture.face
        # Leaving out the crops that are too dark or hidden to detect would flatter every method.
        if face is None and cropped and (picture.shape == shape or not one_size):
            face = _views(picture.small, usual)
            folder.undetected += 1
        if face is None:
            folder.skipped["no one clear face"] += 1
            continue
        folder.faces.append(face._replace(head=picture.small) if folder.uniform else face)
        folder.names.append(name)


def _usual_landmarks(pictures: Iterable[_Picture]) -> Floats:
    shares = np.median([each.landmarks for each in pictures if each.landmarks is not None], axis=0)
    return shares * np.array([HEAD_WIDTH, HEAD_HEIGHT])


def _views(image: Pixels, landmarks: Floats) -> Face:
    (origin,), (step,) = frames(landmarks, KEPT_SIDE)
    # A quarter wider than the aligned crop, and higher, to take in the hair.
    square = cut(image, origin - step * KEPT_SIDE * (0.125 + 0.2j), step * 1.25, HEAD_HEIGHT)
    margin = (HEAD_HEIGHT - HEAD_WIDTH) // 2
    head = np.ascontiguousarray(square[:, margin:-margin])
    return Face(align(image, landmarks, KEPT_SIDE)[0], head, float(poses(landmarks)[0, 0]))
