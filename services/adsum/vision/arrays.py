"""Names for the arrays and networks that the vision code passes around."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# RGB, (height, width, 3), or a batch of them. OpenCV's stubs lose the dtype, which is uint8.
Pixels = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

# Images of one size, both sides multiples of 32, and the lowest score wanted; gives a table
# of detections an image (see `vision.detections`).
Detect = Callable[[Pixels, float], list[Floats]]

# Roughly aligned crops; gives five points a crop, in its pixels: (n, 5, 2).
FindLandmarks = Callable[[Pixels], Floats]

# Aligned crops; gives a vector a crop, whose length grows with the face's quality.
Embed = Callable[[Pixels], Floats]


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length one."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)
