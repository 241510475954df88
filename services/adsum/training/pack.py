"""Writes a trained network as a calibrated model pack, and reads its weights back."""

import hashlib
import pickle
from pathlib import Path

import numpy as np
import torch

from adsum.errors import AdsumError
from adsum.training.augment import classroom_view
from adsum.training.dataset import Faces
from adsum.training.embedding import Embedding
from adsum.training.export import Load, export
from adsum.training.network import INPUT_SIDE, Xception5
from adsum.training.quantise import quantised
from adsum.vision.manifest import ModelFile

WEIGHTS_FILE = "weights.pt"
CROPS_TO_WHITEN, CROPS_TO_QUANTISE = 60_000, 512


def write_graphs(
    network: Xception5, faces: Faces, folder: Path, load: Load
) -> tuple[ModelFile, ModelFile | None]:
    """The embedder and its int8 copy, beside the weights that further training starts from."""
    rng = np.random.default_rng(0)
    # Each person counts once, or the looks would be those of whoever is photographed most.
    shares = faces.shares(evenness=1)
    count = min(CROPS_TO_WHITEN, 8 * len(faces))
    drawn = rng.choice(len(faces), count, p=shares).tolist()
    crops = np.stack([classroom_view(faces.crop(face), INPUT_SIDE, rng) for face in drawn])
    folder.mkdir(parents=True, exist_ok=True)
    state = network.state_dict().items()
    halved = {name: values.half() if values.ndim > 1 else values for name, values in state}
    torch.save(halved, folder / WEIGHTS_FILE)
    served = Embedding(network, crops, people=len(set(faces.people[drawn])))
    exact = export(served, crops[:32], load)
    small = quantised(exact, crops[:CROPS_TO_QUANTISE], load)
    return (
        _written(folder / "embedder.onnx", exact),
        _written(folder / "embedder.int8.onnx", small) if small else None,
    )


def read_network(folder: Path) -> Xception5:
    network = Xception5()
    try:
        network.load_state_dict(torch.load(folder / WEIGHTS_FILE, "cpu"))
    except (OSError, RuntimeError, pickle.UnpicklingError) as error:
        raise AdsumError(f"{folder} holds no {WEIGHTS_FILE} of the five-block Xception.") from error
    return network.eval()


def _written(path: Path, model: bytes) -> ModelFile:
    path.write_bytes(model)
    return ModelFile(name=path.name, sha256=hashlib.sha256(model).hexdigest())
