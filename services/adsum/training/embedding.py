"""The network as it is served: one vector, whose length is the face's quality."""

import warnings

import torch
from scipy.cluster.vq import kmeans2
from torch import Tensor, nn
from torch.nn.functional import normalize

from adsum.training.network import Xception5
from adsum.vision.arrays import Pixels

# A look must be shared by many people, or it would be one person's face.
MOST_LOOKS, PEOPLE_A_LOOK = 768, 50
SHARPNESS, SHARE_REMOVED = 14.0, 0.7


class Embedding(nn.Module):
    """A small network leans too much on sex, age and hair, which tell few classmates apart.

    So its output is partly whitened, and then loses some of the common looks that are nearest.
    """

    def __init__(self, network: Xception5, crops: Pixels, people: int) -> None:
        """Both are fitted to `crops`, which show this many people."""
        super().__init__()
        self.network = network.cpu().eval()
        with torch.no_grad():
            batches = torch.split(torch.from_numpy(crops), 64)
            directions = torch.cat([network(batch)[0] for batch in batches])
        variances, axes = torch.linalg.eigh(torch.cov(directions.T))
        self.centre = nn.Buffer(directions.mean(0))
        self.whitening = nn.Buffer(axes * (variances / variances.mean() + 0.1) ** -0.25 @ axes.T)
        count = min(people // PEOPLE_A_LOOK + 1, MOST_LOOKS)
        # An empty cluster keeps its last place, which does no harm.
        with warnings.catch_warnings(action="ignore"):
            looks, _ = kmeans2(self._whitened(directions).numpy(), count, 12, minit="points", rng=0)
        self.looks = nn.Buffer(SHARE_REMOVED * torch.from_numpy(looks))
        self.nearness = nn.Buffer(SHARPNESS * normalize(self.looks).T)

    def forward(self, crops: Tensor) -> Tensor:
        direction, quality = self.network(crops)
        whitened = self._whitened(direction)
        common = torch.softmax(whitened @ self.nearness, 1) @ self.looks
        embedding: Tensor = normalize(whitened - common) * quality[:, None]
        return embedding

    def _whitened(self, directions: Tensor) -> Tensor:
        return normalize((directions - self.centre) @ self.whitening)
