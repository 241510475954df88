"""What the student network is asked to learn from its teacher's embeddings."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from adsum.training.dataset import Faces
from adsum.training.labels import centred_teacher, cleaned_people, person_means
from adsum.training.network import EMBEDDING_SIZE
from adsum.vision.arrays import Floats, unit

# Two "people" this alike are probably one, and are not pushed apart.
SAME_PERSON = 0.55
RIVALS = 4096
SCALE, MARGIN, MARGIN_WEIGHT = 30.0, 0.15, 0.3


def _at_network_size(teacher: Floats) -> Floats:
    """A wider teacher keeps its principal axes; a narrower one is padded."""
    if teacher.shape[1] <= EMBEDDING_SIZE:
        return np.pad(teacher, [(0, 0), (0, EMBEDDING_SIZE - teacher.shape[1])])
    return unit(teacher @ np.linalg.eigh(teacher.T @ teacher)[1][:, -EMBEDDING_SIZE:])


class Distillation:
    def __init__(self, faces: Faces, device: torch.device) -> None:
        teacher = _at_network_size(centred_teacher(faces))
        people = cleaned_people(faces)
        means = person_means(teacher, people)
        # Half of the target is the person's mean, which is free of this photo's pose and light.
        self.targets = torch.from_numpy(unit(teacher + means[people])).to(device)
        self.means = torch.from_numpy(means).to(device)
        self.people = torch.from_numpy(people).to(device)
        self.real_means = torch.from_numpy(means[np.unique(people[faces.real])]).to(device)

    def loss(self, embeddings: Tensor, quality: Tensor, faces: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the mean cosine to the targets."""
        cosine = (embeddings * self.targets[faces]).sum(1)
        own = self.means[self.people[faces]]
        rivals = self.real_means[torch.randint(len(self.real_means), (RIVALS,), device=own.device)]
        logits = torch.cat(
            [
                (embeddings * own).sum(1, keepdim=True) - MARGIN,
                (embeddings @ rivals.T).masked_fill(own @ rivals.T > SAME_PERSON, -1),
            ],
            1,
        )
        margin_loss = -functional.log_softmax(SCALE * logits, 1)[:, 0].mean()
        quality_loss = functional.mse_loss(quality, cosine.detach())
        return 1 - cosine.mean() + MARGIN_WEIGHT * margin_loss + quality_loss, cosine.mean()
