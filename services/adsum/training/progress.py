"""How a run is going: accuracy on held-out people, and its curves."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from matplotlib.figure import Figure

from adsum.training.augment import classroom_view
from adsum.training.dataset import Faces
from adsum.training.network import INPUT_SIDE, Xception5
from adsum.vision.align import resize

PEOPLE = 600


class Point(NamedTuple):
    samples: int
    cosine: float
    held_out: float


@torch.no_grad()
def held_out_accuracy(network: Xception5, faces: Faces) -> float:
    """% of people whose classroom view is nearest to their own portrait, from another photo."""
    photos = [np.flatnonzero(faces.people == person) for person in range(faces.people.max() + 1)]
    pairs = [(own[0], own[-1]) for own in photos if len(own) > 1][:PEOPLE]
    if not pairs:
        return float("nan")
    rng = np.random.default_rng(0)
    portraits = [resize(faces.crop(first), INPUT_SIDE, INPUT_SIDE) for first, _ in pairs]
    views = [classroom_view(faces.crop(last), INPUT_SIDE, rng) for _, last in pairs]
    crops = torch.from_numpy(np.stack(portraits + views)).to(next(network.parameters()).device)
    network.eval()
    enrolled, seen = torch.cat([network(some)[0] for some in torch.split(crops, 100)]).chunk(2)
    nearest = (seen @ enrolled.T).argmax(1).cpu().numpy()
    return float(100 * (nearest == np.arange(len(pairs))).mean())


def write_curves(points: list[Point], folder: Path) -> None:
    with (folder / "curves.csv").open("w", newline="") as file:
        csv.writer(file).writerows([Point._fields, *points])
    samples, *curves = zip(*points, strict=True)
    figure = Figure(figsize=(10, 4), layout="constrained")
    titles = ("Cosine to the teacher's target", "Held-out people named correctly, %")
    for axes, curve, title in zip(figure.subplots(1, 2), curves, titles, strict=True):
        axes.plot(samples, curve)
        axes.set(title=title, xlabel="Samples")
    figure.savefig(folder / "curves.png")
