"""The training set: aligned crops with their teacher's embeddings, in parts under 64 MiB."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from adsum.errors import AdsumError
from adsum.vision import detections
from adsum.vision.align import KEPT_SIDE, align, refine
from adsum.vision.arrays import Detect, Embed, FindLandmarks, Floats, Indices, Pixels
from adsum.vision.decode import decode_jpeg, encode_jpeg, read_photo
from adsum.vision.portrait import choose_subject, glance

FILES_A_PART = 6000
# The group of faces that are nobody's; a real group's name has a slash.
BLENDED = "blended"


class Source(NamedTuple):
    path: Path
    person: str
    # Relatives share a group, so that they are held out together.
    group: str


class Sample(NamedTuple):
    jpeg: bytes
    teacher: Floats
    person: str
    group: str

    @classmethod
    def of(cls, crop: Pixels, teacher: Floats, person: str, group: str) -> Sample:
        return cls(encode_jpeg(crop, quality=95), teacher, person, group)


@dataclass(frozen=True)
class Preparation:
    detect: Detect
    find_landmarks: FindLandmarks
    # Takes crops of `KEPT_SIDE`.
    teacher: Embed
    teacher_id: str
    threads: int


@dataclass(frozen=True)
class Faces:
    jpegs: list[bytes]
    teacher: Floats
    # Numbered from 0. An unlabelled face is a person of its own.
    people: Indices
    groups: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.jpegs)

    def crop(self, index: SupportsIndex) -> Pixels:
        return decode_jpeg(self.jpegs[index])

    def where(self, wanted: NDArray[np.bool_]) -> Faces:
        people = np.unique(self.people[wanted], return_inverse=True)[1]
        jpegs = [self.jpegs[index] for index in np.flatnonzero(wanted)]
        return Faces(jpegs, self.teacher[wanted], people, self.groups[wanted])

    def joined(self, others: Faces) -> Faces:
        return Faces(
            self.jpegs + others.jpegs,
            np.concatenate([self.teacher, others.teacher]),
            np.concatenate([self.people, self.people.max() + 1 + others.people]),
            np.concatenate([self.groups, others.groups]),
        )

    @property
    def real(self) -> NDArray[np.bool_]:
        return np.asarray(self.groups != BLENDED)

    def shares(self, evenness: float = 0.7) -> NDArray[np.float64]:
        """How often to draw each face: at 0 all photos alike, and at 1 all people alike."""
        weights = np.bincount(self.people)[self.people] ** -float(evenness)
        return np.asarray(weights / weights.sum())


def labelled(folder: Path) -> Iterator[Source]:
    """One folder a person, optionally inside one folder a family."""
    for path in _files(folder):
        parts = path.relative_to(folder).parts
        if len(parts) > 1:
            yield Source(path, "/".join([folder.name, *parts[:-1]]), f"{folder.name}/{parts[0]}")


def unlabelled(folder: Path) -> Iterator[Source]:
    for path in _files(folder):
        name = f"{folder.name}/{path.relative_to(folder).as_posix()}"
        yield Source(path, name, name)


def sources(with_labels: Sequence[Path], without: Sequence[Path]) -> list[list[Source]]:
    names = [folder.name for folder in (*with_labels, *without)]
    if len(set(names)) < len(names):
        raise AdsumError("Two of the folders have one name, so their people would be confused.")
    return [list(each) for each in (*map(labelled, with_labels), *map(unlabelled, without))]


def prepare(folders: Sequence[Sequence[Source]], cache: Path, how: Preparation) -> Faces:
    """Align and embed every file once; a later call reads the parts that are done."""
    cache.mkdir(parents=True, exist_ok=True)
    parts = []
    with tqdm(total=sum(map(len, folders)), desc="Preparing", unit="face") as progress:
        for files in folders:
            for start in range(0, len(files), FILES_A_PART):
                chunk = files[start : start + FILES_A_PART]
                parts.append(cache / f"{_fingerprint(chunk, how.teacher_id)}.npz")
                if parts[-1].exists():
                    progress.update(len(chunk))
                else:
                    save_part(parts[-1], _samples(chunk, how, progress.update))
    return load(parts)


def load(parts: Sequence[Path]) -> Faces:
    stored = [part for path in parts if len((part := dict(np.load(path)))["ends"])]
    if not stored:
        raise AdsumError("No face was found in the training folders.")
    teacher, people, groups = (
        np.concatenate([part[name] for part in stored]) for name in ("teacher", "people", "groups")
    )
    jpegs = [
        jpeg.tobytes() for part in stored for jpeg in np.split(part["jpegs"], part["ends"][:-1])
    ]
    people = np.unique(people, return_inverse=True)[1]
    return Faces(jpegs, teacher.astype(np.float32), people, groups)


def save_part(part: Path, samples: Sequence[Sample]) -> None:
    unfinished = part.with_suffix(".tmp")
    with unfinished.open("wb") as file:
        np.savez(
            file,
            jpegs=np.frombuffer(b"".join(sample.jpeg for sample in samples), np.uint8),
            ends=np.cumsum([len(sample.jpeg) for sample in samples]),
            teacher=np.array([sample.teacher for sample in samples], np.float16),
            people=[sample.person for sample in samples],
            groups=[sample.group for sample in samples],
        )
    unfinished.replace(part)


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _fingerprint(sources: Sequence[Source], teacher_id: str) -> str:
    files = [(source.person, source.path.name, source.path.stat().st_size) for source in sources]
    return hashlib.sha256(repr((teacher_id, files)).encode()).hexdigest()[:16]


def _samples(
    sources: Sequence[Source], how: Preparation, advance: Callable[[], object]
) -> list[Sample]:
    kept = []
    with ThreadPoolExecutor(how.threads) as pool:
        for sample in pool.map(partial(_sample, how), sources):
            advance()
            if sample:
                kept.append(sample)
    return kept


def _sample(how: Preparation, source: Source) -> Sample | None:
    """None for a stray file, or a picture with no one clear subject."""
    try:
        image = read_photo(source.path.read_bytes()).pixels()
        subject = choose_subject(glance(image, how.detect, side=128), image)
    except AdsumError:
        return None
    landmarks = refine(image, detections.landmarks(subject), how.find_landmarks)
    crops = align(image, landmarks, KEPT_SIDE)
    return Sample.of(crops[0], how.teacher(crops)[0], source.person, source.group)
