"""Holds the detector's coarse-to-fine search to an exhaustive one, on labelled crowds.

python -m benchmarks.detection FOLDER, of WIDER FACE photos and their `wider_boxes.txt`. They are
pasted into 12 MP mosaics, at their own size and enlarged.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from adsum.inference.engine import Engine
from adsum.inference.settings import InferenceSettings
from adsum.vision import detections, tiles
from adsum.vision.align import resize, shrunk
from adsum.vision.arrays import Detect, Floats, Pixels
from adsum.vision.decode import decode_jpeg
from adsum.vision.locate import MIN_SCORE, find_faces

WIDTH, HEIGHT = 4032, 3024
BANDS = {"under 20 px": (0, 20), "20-39 px": (20, 40), "40 px and up": (40, np.inf)}


def exhaustive(image: Pixels, detect: Detect) -> Floats:
    found = []
    for scale in (2, 8, 32):
        level = shrunk(image, scale)
        rows = tiles.search(level, detect, MIN_SCORE)
        found.append(detections.moved(rows, scale, (0, 0)))
    return detections.without_overlaps(np.concatenate(found))


def labelled_photos(folder: Path) -> Iterator[tuple[Pixels, Floats]]:
    lines = iter((folder / "wider_boxes.txt").read_text().splitlines())
    for name in lines:
        boxes = [next(lines).split()[:4] for _ in range(int(next(lines)))]
        yield decode_jpeg((folder / Path(name).name).read_bytes()), np.array(boxes, np.float32)


def mosaic(photos: list[tuple[Pixels, Floats]], zoom: float) -> tuple[Pixels, Floats]:
    canvas, placed, turns = np.zeros((HEIGHT, WIDTH, 3), np.uint8), [], cycle(photos)
    width, height = int(1024 * zoom), int(750 * zoom)
    for top in range(0, HEIGHT - height // 2, height):
        for left in range(0, WIDTH - width // 2, width):
            photo, boxes = next(turns)
            large = resize(photo, width, int(len(photo) * zoom))[: HEIGHT - top, : WIDTH - left]
            canvas[top : top + len(large), left : left + large.shape[1]] = large
            placed.append(boxes * zoom + (left, top, 0, 0))
    truth = np.concatenate(placed)
    return canvas, truth[(truth[:, :2] + truth[:, 2:] <= (WIDTH, HEIGHT)).all(axis=1)]


def tally(found: Floats, truth: Floats) -> Counter[str]:
    offsets = detections.centres(found)[:, None] - truth[:, :2]
    inside = ((offsets >= 0) & (offsets <= truth[:, 2:4])).all(axis=2)
    counts = Counter({"stray boxes": int(len(found) - inside.any(axis=0).sum())})
    for band, (least, most) in BANDS.items():
        wanted = (least <= truth[:, 2]) & (truth[:, 2] < most)
        counts[band] = int(inside.any(axis=0)[wanted].sum())
        counts[f"{band}, of"] = int(wanted.sum())
    return counts


if __name__ == "__main__":
    engine, photos = Engine(InferenceSettings()), list(labelled_photos(Path(sys.argv[1])))
    mosaics = [mosaic(photos, zoom) for zoom in (1, 1.4, 2)] + [mosaic([p], 4) for p in photos]
    for search in (exhaustive, find_faces):
        start = time.process_time()
        counts = sum((tally(search(m, engine.detect), truth) for m, truth in mosaics), Counter())
        each = (time.process_time() - start) / len(mosaics)
        print(search.__name__, dict(counts), f"{1000 * each:.0f} ms of CPU a photo")
