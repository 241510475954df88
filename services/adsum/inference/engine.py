"""The three networks, loaded on one device and shared among callers."""

import logging
from collections.abc import Sequence

import numpy as np

from adsum.inference.batching import Batcher, Outputs, Policy
from adsum.inference.detector import detections_in
from adsum.inference.embedder import Embedder
from adsum.inference.packs import WEIGHTS, Pack, load_pack
from adsum.inference.sessions import CudaMissingError, Session, has_gpu
from adsum.inference.settings import InferenceSettings
from adsum.inference.yunet_cache import load_yunet
from adsum.vision.align import LANDMARKER_SIDE
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.tiles import TILE_SIDE

log = logging.getLogger(__name__)

# A CPU is fastest on batches whose features stay in its cache.
CPU_TILES, CPU_CROPS = Policy(largest=1), Policy(largest=8)
GPU_TILES = Policy(largest=16, padded_sizes=(1, 4, 16), wait=0.002)
GPU_CROPS = Policy(largest=512, padded_sizes=(8, 64, 256, 512), wait=0.002)
GPU_TILE_SIDES = (192, TILE_SIDE)
# One batch is copied while another runs.
GPU_WORKERS = 2


class Engine:
    def __init__(self, settings: InferenceSettings, pack: Pack | None = None) -> None:
        pack = pack or load_pack(settings.model)
        self.manifest = pack.manifest
        landmarker = (WEIGHTS / "landmarker.onnx").read_bytes()
        self._landmarker, cuda = _first_session(landmarker, settings)
        yunet = load_yunet(settings.detector_dir)
        if cuda:
            from adsum.inference.half_precision import to_half  # Slow to import.

            embedder = to_half(pack.read(self.manifest.embedder))
        else:
            embedder = pack.read(self.manifest.quantised or self.manifest.embedder)
        self._detector = Session(yunet, cuda)
        self._embedder = Embedder(Session(embedder, cuda), self.manifest.preprocessing)
        self.provider = self._embedder.session.provider
        self.tiles, self.crops = (GPU_TILES, GPU_CROPS) if cuda else (CPU_TILES, CPU_CROPS)
        self.tile_sides: Sequence[int] = GPU_TILE_SIDES if cuda else ()
        self._batcher = Batcher(GPU_WORKERS if cuda else settings.threads)

    def detect(self, images: Pixels, min_score: float) -> list[Floats]:
        _, height, width, _ = images.shape
        if side := next((side for side in self.tile_sides if side >= max(height, width)), None):
            images = np.pad(images, [(0, 0), (0, side - height), (0, side - width), (0, 0)])
        return detections_in(self._batcher.run(self._detector.run, self.tiles, images), min_score)

    def find_landmarks(self, crops: Pixels) -> Floats:
        return self._batcher.run(self._landmarker.run, self.crops, crops)[0]

    def embed(self, crops: Pixels) -> Floats:
        return self._batcher.run(self._embed, self.crops, crops)[0]

    def warm(self) -> None:
        """Run every shape once, so that no request pays for a first run."""
        for side in self.tile_sides or [192]:
            for count in self.tiles.padded_sizes or [1]:
                self.detect(_blank(count, side), 1.0)
        for count in self.crops.padded_sizes or [1]:
            self.find_landmarks(_blank(count, LANDMARKER_SIDE))
            self.embed(_blank(count, self.manifest.preprocessing.side))

    def close(self) -> None:
        self._batcher.close()

    def _embed(self, crops: Pixels) -> Outputs:
        return [self._embedder(crops)]


def _first_session(model: bytes, settings: InferenceSettings) -> tuple[Session, bool]:
    """A session on the device that the settings choose, and whether that is CUDA."""
    if settings.device == "cuda" or (settings.device == "auto" and has_gpu()):
        try:
            return Session(model, cuda=True), True
        except CudaMissingError as error:
            if settings.device == "cuda":
                raise
            log.warning("A GPU is present, but the CPU will be used. %s", error)
    return Session(model), False


def _blank(count: int, side: int) -> Pixels:
    return np.zeros((count, side, side, 3), np.uint8)
