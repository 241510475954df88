"""Tables of detections. A row is x, y, width, height, five landmarks as x and y, and a score."""

import cv2
import numpy as np

from adsum.vision.arrays import Floats

COLUMNS = 15
WIDTH, HEIGHT, SCORE = 2, 3, 14


def no_detections() -> Floats:
    return np.empty((0, COLUMNS), np.float32)


def landmarks(rows: Floats) -> Floats:
    """Eyes, nose tip and mouth corners, left before right as the viewer sees them: (n, 5, 2)."""
    return rows[:, 4:14].reshape(-1, 5, 2)


def centres(rows: Floats) -> Floats:
    return np.asarray(rows[:, :2] + rows[:, 2:4] / 2, np.float32)


def sizes(rows: Floats) -> Floats:
    """The side of a square as large as each box, which a turn of the head changes little."""
    return np.sqrt(rows[:, WIDTH] * rows[:, HEIGHT])


def moved(rows: Floats, scale: float | Floats, offset: Floats | tuple[float, float]) -> Floats:
    """Scale, then shift. Either may be given once, or as one value for each row."""
    points = rows[:, :SCORE].reshape(-1, 7, 2) * np.reshape(scale, (-1, 1, 1))
    points[:, [0, 2, 3, 4, 5, 6]] += np.reshape(offset, (-1, 1, 2))
    return np.column_stack([points.reshape(-1, SCORE), rows[:, SCORE]]).astype(np.float32)


def without_parts(rows: Floats) -> Floats:
    """Drop each box that lies in the middle of a better one; `rows` are in order of score."""
    offsets = abs(centres(rows)[:, None] - centres(rows))
    inside = (offsets < 0.35 * rows[:, 2:4]).all(axis=2)
    return rows[~np.tril(inside, -1).any(axis=1)]


def without_overlaps(rows: Floats, overlap: float = 0.3) -> Floats:
    """Keep the best of each group of overlapping boxes, in order of score."""
    kept = cv2.dnn.NMSBoxes(rows[:, :4].tolist(), rows[:, SCORE].tolist(), 0.0, overlap)
    return rows[np.asarray(kept, np.intp)]
