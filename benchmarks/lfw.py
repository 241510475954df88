"""Verification on LFW (Huang et al., 2007) by its ten-fold protocol, through our own alignment.

python -m benchmarks.lfw FOLDER pairs.txt, with the model that ADSUM_MODEL names.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from adsum.inference.engine import Engine
from adsum.inference.settings import InferenceSettings
from adsum.vision import detections
from adsum.vision.align import align, refine
from adsum.vision.arrays import Floats, unit
from adsum.vision.decode import decode_jpeg
from adsum.vision.portrait import glance

FOLDS = 10


def embedding(engine: Engine, path: Path) -> Floats:
    """Of the face in the middle, which is LFW's subject."""
    image = decode_jpeg(path.read_bytes())
    found = glance(image, engine.detect)
    if not len(found):
        return np.zeros(1, np.float32)
    middle = np.linalg.norm(detections.centres(found) - len(image) / 2, axis=1).argmin()
    landmarks = refine(image, detections.landmarks(found[[middle]]), engine.find_landmarks)
    return unit(engine.embed(align(image, landmarks, engine.manifest.preprocessing.side))[0])


def read_pairs(folder: Path, listing: Path) -> list[tuple[Path, Path]]:
    pairs = []
    for line in listing.read_text().splitlines()[1:]:
        name, one, *other_name, other = line.split()
        photos = (name, one), ([*other_name, name][0], other)
        first, second = (folder / who / f"{who}_{int(number):04}.jpg" for who, number in photos)
        pairs.append((first, second))
    return pairs


def fold_accuracies(scores: Floats, same: Floats) -> Floats:
    """Each fold is judged at the threshold that is best on the other nine."""
    right = (scores > np.linspace(-1, 1, 801)[:, None]) == same
    by_fold = right.reshape(len(right), FOLDS, -1).mean(axis=2)
    best = (by_fold.sum(axis=1, keepdims=True) - by_fold).argmax(axis=0)
    return 100 * by_fold[best, range(FOLDS)]


if __name__ == "__main__":
    pairs = read_pairs(Path(sys.argv[1]), Path(sys.argv[2]))
    paths = sorted({path for pair in pairs for path in pair})
    with ThreadPoolExecutor(3) as pool:
        embedded = pool.map(partial(embedding, Engine(InferenceSettings())), paths)
        vectors = dict(zip(paths, embedded, strict=True))
    accuracies = fold_accuracies(
        np.array([(vectors[one] * vectors[other]).sum() for one, other in pairs]),
        np.array([one.parent == other.parent for one, other in pairs]),
    )
    print(f"LFW: {accuracies.mean():.2f} ± {accuracies.std(ddof=1) / FOLDS**0.5:.2f}")
