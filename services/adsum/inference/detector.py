"""Turns YuNet's grids into tables of detections."""

import numpy as np

from adsum.vision.arrays import Floats, Indices
from adsum.vision.detections import without_overlaps

STRIDES = (8, 16, 32)


def detections_in(grids: list[Floats], min_score: float) -> list[Floats]:
    """A table an image, from the graph's outputs."""
    levels = [_decode(grid, stride, min_score) for grid, stride in zip(grids, STRIDES, strict=True)]
    owners = np.concatenate([owner for owner, _ in levels])
    rows = np.concatenate([found for _, found in levels])
    return [without_overlaps(rows[owners == index]) for index in range(len(grids[0]))]


def _decode(grid: Floats, stride: int, min_score: float) -> tuple[Indices, Floats]:
    """The detections in one level's grid, and the image that each belongs to."""
    scores = np.sqrt(_sigmoid(grid[:, 0]) * _sigmoid(grid[:, 5]))
    owner, row, column = np.nonzero(scores >= min_score)
    cells = grid[owner, :, row, column]
    corner = np.column_stack([column, row])
    size = np.exp(cells[:, 3:5])
    box = np.column_stack([corner + cells[:, 1:3] - size / 2, size])
    points = cells[:, 6:] + np.tile(corner, 5)
    rows = np.column_stack([box * stride, points * stride, scores[owner, row, column]])
    return owner, rows.astype(np.float32)


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)
