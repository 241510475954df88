"""VGG-16 as the augmentation paper tunes it: convolutions frozen, new fully connected layers.

It starts from ImageNet's weights, not VGG-Face's, and takes 112 pixels, not 224.
"""

from itertools import islice, pairwise
from pathlib import Path
from typing import Literal

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from adsum import downloads
from adsum.errors import AdsumError
from adsum.training.papers.fine_tuning import classifier_of, epochs, run_frozen
from adsum.training.papers.method import Classifier, Samples
from adsum.vision.arrays import Floats, Pixels

REPOSITORY, FILE = "timm/vgg16.tv_in1k", "model.safetensors"
STAGES = ((64, 64), (128, 128), (256, 256, 256), (512, 512, 512), (512, 512, 512))
HIDDEN = 4096
MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
RATE, MOMENTUM, BATCH = 0.001, 0.9, 64
# The paper runs 50,000 steps, eight hours on its GPU. Ours ends once the loss is this low.
LEARNT, MAX_EPOCHS = 0.1, 200


class Vgg16:
    view: Literal["aligned"] = "aligned"

    def __init__(self, weights: Path | None = None) -> None:
        weights = weights or downloads.hub_file(REPOSITORY, FILE)
        self._frozen = _convolutions()
        try:
            with safe_open(weights, "pt") as file:
                names = self._frozen.state_dict()
                self._frozen.load_state_dict({n: file.get_tensor(f"features.{n}") for n in names})
        except (OSError, SafetensorError) as error:
            raise AdsumError(f"{weights} is not the {FILE} of {REPOSITORY}: {error}") from error

    def describe(self, pictures: Pixels) -> Floats:
        def features(some: Tensor) -> Tensor:
            pixels = (some / 255 - torch.tensor(MEAN)) / torch.tensor(SPREAD)
            return self._frozen(pixels.permute(0, 3, 1, 2)).flatten(1)

        return run_frozen(features, torch.from_numpy(pictures))

    def fit(self, samples: Samples, seed: int) -> Classifier:
        torch.manual_seed(seed)
        layers: list[nn.Module] = []
        widths = (samples.features.shape[1], HIDDEN, HIDDEN, int(samples.people.max()) + 1)
        for inputs, outputs in pairwise(widths):
            layer = nn.Linear(inputs, outputs)
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.zeros_(layer.bias)
            layers += [layer, nn.ReLU(), nn.Dropout(0.5)]
        top = nn.Sequential(*layers[:-2])
        optimiser = torch.optim.SGD(top.parameters(), RATE, MOMENTUM, fused=True)
        losses = epochs(top, optimiser, samples.features, samples.people, BATCH)
        next((loss for loss in islice(losses, MAX_EPOCHS) if loss < LEARNT), None)
        return classifier_of(self._frozen, top)


def _convolutions() -> nn.Sequential:
    layers, inputs = list[nn.Module](), 3
    for stage in STAGES:
        for outputs in stage:
            layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True)]
            inputs = outputs
        layers.append(nn.MaxPool2d(2))
    return nn.Sequential(*layers)
