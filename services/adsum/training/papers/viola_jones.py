"""Viola-Jones detection, and the skin-colour check that the augmentation paper adds to it.

scikit-image's cascade is boosted as Viola and Jones's is, on block LBP features instead of Haar's.
"""

import cv2
import numpy as np
from skimage.data import lbp_frontal_face_cascade_filename
from skimage.feature import Cascade

from adsum.vision.arrays import Floats, Pixels

# The cascade's own window, and so the smallest face that it can find.
WINDOW = 24
# The range of skin in Y, Cr and Cb (Chai and Ngan, 1999).
SKIN = (0, 133, 77), (255, 173, 127)
MIN_SKIN_SHARE = 0.4


def find_boxes(image: Pixels) -> Floats:
    """x, y, width and height, a row a face."""
    cascade = Cascade(lbp_frontal_face_cascade_filename())  # type: ignore[no-untyped-call]
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    if (largest := min(grey.shape)) <= WINDOW:
        return np.empty((0, 4), np.float32)
    found = cascade.detect_multi_scale(
        grey, scale_factor=1.2, step_ratio=1, min_size=(WINDOW, WINDOW), max_size=(largest, largest)
    )
    boxes = [[box["c"], box["r"], box["width"], box["height"]] for box in found]
    return np.array(boxes, np.float32).reshape(-1, 4)


def skin_coloured(image: Pixels, boxes: Floats) -> Floats:
    """The boxes that hold enough skin. In a grey photo, none does."""
    shares = [
        cv2.inRange(cv2.cvtColor(image[y : y + h, x : x + w], cv2.COLOR_RGB2YCrCb), *SKIN).mean()
        for x, y, w, h in boxes.astype(int).tolist()
    ]
    return boxes[np.array(shares) / 255 >= MIN_SKIN_SHARE]
