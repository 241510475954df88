"""The training loop, with checkpoints that it resumes from."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from adsum.training.augment import classroom_view
from adsum.training.dataset import Faces
from adsum.training.distillation import Distillation
from adsum.training.labels import centred_teacher
from adsum.training.network import INPUT_SIDE, Xception5
from adsum.training.optimiser import Optimiser, has_bfloat16
from adsum.training.progress import Point, held_out_accuracy, write_curves
from adsum.vision.align import resize
from adsum.vision.arrays import Pixels

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_SECONDS = 180
# On a CPU a batch goes through in slices that fit its cache.
CPU_SLICE = 64
# Of the views in a batch.
BLENDED_SHARE = 0.45


@dataclass(frozen=True)
class Recipe:
    samples: int
    batch: int = 384
    rate: float = 0.012
    weight_decay: float = 0.03
    seed: int = 0
    # Applied to each crop before the classroom's own changes.
    policy: Callable[[Pixels, Generator], Pixels] | None = None


class Batches(Dataset[tuple[Tensor, Tensor]]):
    """A step's batch depends on its number alone, so a resumed run sees what it would have."""

    def __init__(self, faces: Faces, recipe: Recipe) -> None:
        self.faces, self.recipe = faces, recipe
        weights, real = faces.shares(), faces.real
        if not real.all():
            weights[real] *= (1 - BLENDED_SHARE) / weights[real].sum()
            weights[~real] = BLENDED_SHARE / (~real).sum()
        self.cumulative = np.cumsum(weights) / weights.sum()

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([self.recipe.seed, step])
        drawn = np.searchsorted(self.cumulative[:-1], rng.random(self.recipe.batch))
        crops = [self.faces.crop(index) for index in drawn]
        if self.recipe.policy:
            crops = [self.recipe.policy(crop, rng) for crop in crops]
        views = [classroom_view(crop, INPUT_SIDE, rng) for crop in crops]
        return torch.from_numpy(np.stack(views)), torch.from_numpy(drawn)


def train(
    network: Xception5, faces: Faces, held_out: Faces, recipe: Recipe, folder: Path, cuda: bool
) -> None:
    """Train in place, from the checkpoint in `folder` if there is one."""
    device = torch.device("cuda" if cuda else "cpu")
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network.parameters(), recipe.rate, recipe.weight_decay)
    distillation = Distillation(faces, device)
    points = _resume(folder / CHECKPOINT, network, optimiser, device)

    steps = max(recipe.samples // recipe.batch, 1)
    remaining = range(points[-1].samples // recipe.batch if points else 0, steps)
    workers = torch.get_num_threads() if cuda else 0
    batches = DataLoader(
        Batches(faces, recipe),
        None,
        sampler=remaining,
        num_workers=workers,
        # Any other way of starting them gives each worker its own copy of all the faces.
        multiprocessing_context="fork" if workers and sys.platform == "linux" else None,
    )
    bar = tqdm(batches, "Training", steps, initial=remaining.start, unit="batch")
    cosines, saved_at = [], time.monotonic()
    for step, (views, drawn) in enumerate(bar, remaining.start):
        cosines.append(_learn(network, distillation, views.to(device), drawn.to(device)))
        optimiser.step(step / steps)
        if step + 1 == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            cosine = torch.stack(cosines).mean().item()
            accuracy = held_out_accuracy(network, held_out)
            points.append(Point((step + 1) * recipe.batch, cosine, accuracy))
            _save(folder / CHECKPOINT, network, optimiser, points)
            write_curves(points, folder)
            bar.set_postfix(cosine=f"{cosine:.3f}", held_out=f"{accuracy:.1f}%")
            cosines, saved_at = [], time.monotonic()
    network.cpu().eval()


@torch.no_grad()
def facing(network: Xception5, faces: Faces) -> Faces:
    """Turn the teacher's embeddings to lie along a trained network's, which then unlearns none."""
    some = np.linspace(0, len(faces) - 1, min(len(faces), 4096)).astype(int).tolist()
    crops = np.stack([resize(faces.crop(face), INPUT_SIDE, INPUT_SIDE) for face in some])
    own = torch.cat([network(part)[0] for part in torch.split(torch.from_numpy(crops), CPU_SLICE)])
    overlap = centred_teacher(faces)[some].T @ own.numpy()
    left, _, right = np.linalg.svd(overlap, full_matrices=False)
    return replace(faces, teacher=faces.teacher @ left @ right)


def _learn(network: Xception5, distillation: Distillation, views: Tensor, drawn: Tensor) -> Tensor:
    """Add up one batch's gradients; gives its mean cosine to the targets."""
    network.train()
    slices = 1 if views.is_cuda else max(len(views) // CPU_SLICE, 1)
    cosines = []
    for some_views, some_faces in zip(views.chunk(slices), drawn.chunk(slices), strict=True):
        with torch.autocast(views.device.type, torch.bfloat16, enabled=has_bfloat16(views.device)):
            embeddings, quality = network(some_views)
        loss, cosine = distillation.loss(embeddings, quality, some_faces)
        torch.autograd.backward(loss / slices)
        cosines.append(cosine.detach())
    return torch.stack(cosines).mean()


def _resume(
    path: Path, network: Xception5, optimiser: Optimiser, device: torch.device
) -> list[Point]:
    if not path.exists():
        return []
    state = torch.load(path, device)
    network.load_state_dict(state["network"])
    optimiser.load_state_dict(state["optimiser"])
    return [Point(*point) for point in state["points"]]


def _save(path: Path, network: Xception5, optimiser: Optimiser, points: list[Point]) -> None:
    state = {
        "network": network.state_dict(),
        "optimiser": optimiser.state_dict(),
        "points": [tuple(point) for point in points],
    }
    torch.save(state, path.with_suffix(".tmp"))
    path.with_suffix(".tmp").replace(path)
