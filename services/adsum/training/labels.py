"""Who is who in a training set, by its folders and its teacher together."""

import zlib

import numpy as np

from adsum.training.dataset import Faces
from adsum.vision.arrays import Floats, Indices, unit

# A face this unlike the rest of its folder is taken to be mislabelled.
MISLABELLED = 0.2
# Two "people" this alike to the teacher are one person under two labels.
SAME_PERSON = 0.6
HELD_OUT_SHARE = 0.06
# A small set gives up a larger share, so that about this many people calibrate the model.
HELD_OUT_PEOPLE = 100


def centred_teacher(faces: Faces) -> Floats:
    """The teacher's embeddings, less what all faces have in common."""
    directions = unit(faces.teacher)
    return unit(directions - directions.mean(axis=0))


def cleaned_people(faces: Faces) -> Indices:
    """The labels, with each face that its teacher finds misplaced made a person of its own."""
    teacher = centred_teacher(faces)
    rest = unit(_sums(teacher, faces.people)[faces.people] - teacher)
    strays = (teacher * rest).sum(axis=1) < MISLABELLED
    people = np.where(strays, -1 - np.arange(len(faces)), faces.people)
    return np.unique(people, return_inverse=True)[1]


def draw(group: str) -> float:
    """Between 0 and 1, and the same on every run, so that held-out people stay held out."""
    return zlib.crc32(group.encode()) / 2**32


def split(faces: Faces) -> tuple[Faces, Faces]:
    """Training and held-out faces.

    A face that is filed elsewhere, but shows a held-out person, goes to neither.
    """
    draws = np.array([draw(group) for group in faces.groups])
    paired = int((np.bincount(faces.people) > 1).sum())
    held_out = draws < np.clip(HELD_OUT_PEOPLE / max(paired, 1), HELD_OUT_SHARE, 0.5)
    teacher = centred_teacher(faces)
    sums = _sums(teacher, faces.people)
    means = unit(sums[np.unique(faces.people[held_out])])
    parts = np.array_split(teacher, len(faces) // 4096 + 1)
    likeness = np.concatenate([(part @ means.T).max(axis=1, initial=0) for part in parts])
    return faces.where(~held_out & (likeness < SAME_PERSON)), faces.where(held_out)


def person_means(vectors: Floats, people: Indices) -> Floats:
    return unit(_sums(vectors, people))


def _sums(vectors: Floats, people: Indices) -> Floats:
    sums = np.zeros((people.max() + 1, vectors.shape[1]), np.float32)
    np.add.at(sums, people, vectors)
    return sums
