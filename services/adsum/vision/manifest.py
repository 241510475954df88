"""The `manifest.json` of a model pack: its files, preprocessing, calibration and licence."""

import hashlib
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from adsum.vision.calibration import Calibration

MANIFEST = "manifest.json"


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ModelFile(_Record):
    name: str
    sha256: str


class Preprocessing(_Record):
    """The defaults are ArcFace's."""

    side: int = Field(112, ge=32, le=512)
    # `pixels` is uint8 (n, side, side, 3). `planes` is float32 (n, 3, side, side), less `mean`
    # and divided by `spread`.
    layout: Literal["pixels", "planes"] = "planes"
    channels: Literal["rgb", "bgr"] = "rgb"
    mean: float = 127.5
    spread: float = 127.5
    # Average each face with its mirror image.
    mirror: bool = False


class Manifest(_Record):
    format: Literal[1] = 1
    name: str
    licence: str
    embedder: ModelFile
    # The same network in int8, which a CPU runs in its place.
    quantised: ModelFile | None = None
    preprocessing: Preprocessing
    calibration: Calibration

    @property
    def model_id(self) -> str:
        """Changes with anything that changes an embedding; calibration does not."""
        identity = self.embedder.sha256 + self.preprocessing.model_dump_json()
        return hashlib.sha256(identity.encode()).hexdigest()[:16]
