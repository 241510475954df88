"""How crops and embeddings are sealed, and the one way that a kept crop is embedded."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np

from adsum.gateway.kit.networks import Model
from adsum.gateway.kit.work import Runtime
from adsum.vision.align import resize
from adsum.vision.arrays import Floats
from adsum.vision.decode import decode_jpeg


def embed_crops(runtime: Runtime, jpegs: Sequence[bytes], model: Model) -> Floats:
    side = model.input_side
    crops = np.stack([resize(decode_jpeg(jpeg), side, side) for jpeg in jpegs])
    return runtime.networks.embed(crops, model)


def seal_crop(runtime: Runtime, template_id: UUID, jpeg: bytes) -> bytes:
    return runtime.cipher.seal(jpeg, f"crop/{template_id}")


def open_crop(runtime: Runtime, template_id: UUID, sealed: bytes) -> bytes:
    return runtime.cipher.open(sealed, f"crop/{template_id}")


def seal_embedding(runtime: Runtime, template_id: UUID, embedding: Floats) -> bytes:
    return runtime.cipher.seal(embedding.astype("<f4").tobytes(), f"embedding/{template_id}")


def open_embedding(runtime: Runtime, template_id: UUID, sealed: bytes) -> Floats:
    return np.frombuffer(runtime.cipher.open(sealed, f"embedding/{template_id}"), "<f4")
