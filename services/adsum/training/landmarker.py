"""A small network that corrects the detector's five landmarks, and its training."""

import csv
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from tqdm import tqdm, trange

from adsum.errors import AdsumError
from adsum.training.augment import degraded, jittered_frame
from adsum.training.network import plain, relu, standardised
from adsum.training.optimiser import Optimiser
from adsum.vision.align import LANDMARKER_SIDE, TEMPLATE, Points, as_complex, as_pairs, cut, frames
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.decode import read_photo

BATCH = 128
# Faces are held in memory at this side, with a margin for the frame to move into.
SIDE, MARGIN = 64, 20
MIRRORED = [1, 0, 2, 4, 3]


class Landmarker(nn.Module):
    template: Tensor

    def __init__(self) -> None:
        super().__init__()
        shapes = [(3, 16, 2), (16, 32, 2), (32, 32, 1), (32, 64, 2), (64, 64, 1), (64, 96, 2)]
        self.layers = nn.Sequential(
            *(nn.Sequential(plain(i, o, stride=stride), relu()) for i, o, stride in shapes),
            nn.Flatten(),
            nn.Linear(96 * (LANDMARKER_SIDE // 16) ** 2, 128),
            nn.BatchNorm1d(128),
            relu(),
            nn.Linear(128, 10),
        )
        self.register_buffer("template", torch.from_numpy(as_pairs(TEMPLATE * LANDMARKER_SIDE)))

    def forward(self, crops: Tensor) -> Tensor:
        shifts: Tensor = self.layers(standardised(crops))
        return self.template + 2 * shifts.reshape(-1, 5, 2)


def train_landmarker(labels: Path, samples: int, seed: int = 0) -> Landmarker:
    """`labels` is a CSV of an image's path, then x and y of its five landmarks, under a header."""
    faces = _read_faces(labels)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = Landmarker().to(memory_format=torch.channels_last)
    optimiser = Optimiser(network.parameters(), rate=0.012, decay=0.03)
    steps = trange(samples // BATCH, desc="Training", unit="batch")
    for step in steps:
        views = [_view(*faces[int(i)], rng) for i in rng.integers(len(faces), size=BATCH)]
        crops, points = (torch.from_numpy(np.stack(part)) for part in zip(*views, strict=True))
        error = (network(crops) - points).norm(dim=2).mean()
        error.backward()
        optimiser.step(step / len(steps))
        steps.set_postfix(pixels=f"{error.item():.2f}", refresh=False)
    network.eval()
    return network


def _read_faces(labels: Path) -> list[tuple[Pixels, Points]]:
    with labels.open(newline="", encoding="utf-8", errors="surrogateescape") as file:
        rows = [(line, row) for line, row in enumerate(csv.reader(file), 1) if any(row)][1:]
    faces = []
    for line, (path, *points) in tqdm(rows, "Reading", unit="face"):
        try:
            landmarks = np.array(points, np.float32).reshape(1, 5, 2)
        except ValueError as error:
            raise AdsumError(f"{labels}, line {line}: expected a path and ten numbers.") from error
        try:
            faces.append(_with_margin(labels.parent / path, landmarks))
        except (OSError, AdsumError) as error:
            raise AdsumError(f"{labels}, line {line}: {error}") from error
    if not faces:
        raise AdsumError(f"{labels} has no rows under its header.")
    return faces


def _with_margin(path: Path, landmarks: Floats) -> tuple[Pixels, Points]:
    (origin,), (step,) = frames(landmarks, SIDE)
    origin -= step * MARGIN * (1 + 1j)
    crop = cut(read_photo(path.read_bytes()).pixels(), origin, step, SIDE + 2 * MARGIN)
    return crop, (as_complex(landmarks[0]) - origin) / step


def _view(crop: Pixels, points: Points, rng: Generator) -> tuple[Pixels, Floats]:
    origin, step = jittered_frame(SIDE, rng, spread=0.03 if rng.random() < 0.3 else 0.07)
    origin += MARGIN * (1 + 1j)
    view = degraded(cut(crop, origin, step, SIDE), LANDMARKER_SIDE, rng)
    pairs = (as_pairs((points - origin) / step) + 0.5) * LANDMARKER_SIDE / SIDE - 0.5
    if rng.random() < 0.5:
        view, pairs = view[:, ::-1], pairs[MIRRORED]
        pairs[:, 0] = LANDMARKER_SIDE - 1 - pairs[:, 0]
    return view, pairs.astype(np.float32)
