"""Hattab and Behloul (2023): four blocks frozen; the fifth and a softmax layer trained.

It starts from the product's own weights, not from ImageNet's.
"""

from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from adsum.training.network import EMBEDDING_SIZE, INPUT_SIDE, Xception5, standardised
from adsum.training.pack import read_network
from adsum.training.papers.fine_tuning import classifier_of, epochs, run_frozen, validation_split
from adsum.training.papers.method import Classifier, Samples
from adsum.vision.align import resize
from adsum.vision.arrays import Floats, Indices, Pixels, unit

RATE, BATCH, MAX_EPOCHS, PATIENCE = 0.001, 32, 100, 10
# Cosines are spread this widely before the softmax.
SHARPNESS = 16


class FiveBlockXception:
    view: Literal["aligned"] = "aligned"

    def __init__(self, pack: Path) -> None:
        self._network = read_network(pack)
        self._frozen = self._network.blocks[:4]

    def describe(self, pictures: Pixels) -> Floats:
        crops = np.stack([resize(picture, INPUT_SIDE, INPUT_SIDE) for picture in pictures])
        planes = run_frozen(lambda some: self._frozen(standardised(some)), torch.from_numpy(crops))
        return np.ascontiguousarray(planes.transpose(0, 2, 3, 1), np.float16)

    def fit(self, samples: Samples, seed: int) -> Classifier:
        torch.manual_seed(seed)
        learning, validating = validation_split(samples, np.random.default_rng(seed))
        features, people = samples.features[learning], samples.people[learning]
        top = _Top(self._network, int(people.max()) + 1)
        top.start_from_means(features, people)
        trained = [*top.fifth.parameters(), *top.softmax.parameters()]
        optimiser = torch.optim.Adam(trained, RATE, fused=True)
        classifier, best, stale = classifier_of(self._frozen, top), -1, 0
        for _ in islice(epochs(top, optimiser, features, people, BATCH), MAX_EPOCHS):
            named = classifier.guess(samples.features[validating]).people
            right = int((named == samples.people[validating]).sum())
            best, stale = (right, 0) if right > best else (best, stale + 1)
            if stale == PATIENCE:
                break
        return classifier


class _Top(nn.Module):
    """The network's own pooling, which stays frozen, takes the place of the paper's average."""

    def __init__(self, network: Xception5, people: int) -> None:
        super().__init__()
        self.fifth = deepcopy(network.blocks[4])
        self.pooling = deepcopy(network.head).requires_grad_(False)
        self.softmax = nn.Linear(EMBEDDING_SIZE, people)

    def directions(self, features: Tensor) -> Tensor:
        # A few people's faces must not replace the statistics that normalisation learnt.
        self.eval()
        direction, _ = self.pooling(self.fifth(features.float().permute(0, 3, 1, 2)))
        return nn.functional.normalize(direction.float())

    def forward(self, features: Tensor) -> Tensor:
        return SHARPNESS * self.softmax(self.directions(features))

    @torch.no_grad()
    def start_from_means(self, features: Floats, people: Indices) -> None:
        """Random first weights would send noise back through the fifth block."""
        sums = np.zeros(self.softmax.weight.shape, np.float32)
        np.add.at(sums, people, run_frozen(self.directions, torch.from_numpy(features)))
        self.softmax.weight.copy_(torch.from_numpy(unit(sums)))
        self.softmax.bias.zero_()
