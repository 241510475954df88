"""Runs an embedding network as its pack's preprocessing says."""

import cv2
import numpy as np

from adsum.inference.sessions import Session
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.manifest import Preprocessing


class Embedder:
    def __init__(self, session: Session, preprocessing: Preprocessing) -> None:
        self.session, self.preprocessing = session, preprocessing

    def __call__(self, crops: Pixels) -> Floats:
        embeddings = self._embed(crops)
        if self.preprocessing.mirror:
            embeddings = (embeddings + self._embed(_mirrored(crops))) / 2
        return embeddings

    def _embed(self, crops: Pixels) -> Floats:
        steps = self.preprocessing
        batch = crops if steps.channels == "rgb" else crops[..., ::-1]
        if steps.layout == "planes":
            batch = (batch.transpose(0, 3, 1, 2).astype(np.float32) - steps.mean) / steps.spread
        batch = np.ascontiguousarray(batch)
        # Some published graphs take one face at a time.
        parts = np.split(batch, len(batch) if self.session.input_shape[0] == 1 else 1)
        outputs = np.concatenate([self.session.run(part)[0] for part in parts])
        return outputs.reshape(len(crops), -1).astype(np.float32)


def _mirrored(crops: Pixels) -> Pixels:
    # NumPy reverses three-byte pixels ten times slower than OpenCV.
    return cv2.flip(crops.reshape(-1, crops.shape[2], 3), 1).reshape(crops.shape)
