"""Trains the top of a network on the features of its frozen part."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from adsum.training.papers.method import Classifier, Guesses, Mask, Samples
from adsum.vision.arrays import Floats, Indices

VALIDATION_SHARE = 0.15
SLICE = 32


def epochs(
    top: nn.Module, optimiser: torch.optim.Optimizer, features: Floats, people: Indices, batch: int
) -> Iterator[float]:
    """Trains for as long as it is asked to; gives each epoch's mean loss."""
    inputs, targets = torch.from_numpy(features), torch.from_numpy(people)
    while True:
        top.train()
        total = 0.0
        for some in torch.split(torch.randperm(len(people)), batch):
            with _fast_arithmetic():
                loss = nn.functional.cross_entropy(top(inputs[some]), targets[some])
            torch.autograd.backward(loss)
            optimiser.step()
            optimiser.zero_grad()
            total += loss.item() * len(some)
        yield total / len(people)


def classifier_of(frozen: nn.Module, top: nn.Module) -> Classifier:
    def guess(faces: Floats) -> Guesses:
        return Guesses(run_frozen(top.eval(), torch.from_numpy(faces)).argmax(axis=1))

    return Classifier(guess, sum(each.numel() for n in (frozen, top) for each in n.parameters()))


def validation_split(samples: Samples, rng: Generator) -> tuple[Mask, Mask]:
    """The samples to learn from and the pictures to stop by, which share no source."""
    held = np.zeros(len(samples.people), bool)
    for person in range(samples.people.max() + 1):
        own = rng.permutation(np.flatnonzero(samples.is_original & (samples.people == person)))
        if len(own) > 1:
            held[own[: max(round(VALIDATION_SHARE * len(own)), 1)]] = True
    # With one picture a person there is none to spare, and training accuracy has to do.
    return ~held[samples.sources], held if held.any() else samples.is_original


@torch.no_grad()
def run_frozen(network: Callable[[Tensor], Tensor], inputs: Tensor) -> Floats:
    with _fast_arithmetic():
        return torch.cat([network(some).float() for some in torch.split(inputs, SLICE)]).numpy()


def _fast_arithmetic() -> torch.autocast:
    # Emulated bfloat16 is slower than float32.
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())
