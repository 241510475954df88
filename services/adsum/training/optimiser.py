"""Muon for the matrices and AdamW for the rest, on one schedule."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

WARM_UP = 0.01
DECAY = 0.7


class Optimiser:
    # torch.optim.Muon takes no convolutions, and uses bfloat16 even on CPUs that emulate it.

    def __init__(self, parameters: Iterable[nn.Parameter], rate: float, decay: float) -> None:
        parameters = list(parameters)
        self.rate, self.decay = rate, decay
        self.matrices = [weight for weight in parameters if _is_matrix(weight)]
        self.momenta = [torch.zeros_like(weight) for weight in self.matrices]
        others = [weight for weight in parameters if not _is_matrix(weight)]
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01)

    @torch.no_grad()
    def step(self, progress: float) -> None:
        """Apply and clear the gradients; `progress` runs from 0 to 1 over the whole training."""
        rate = self.rate * min(progress / WARM_UP + 0.01, 1, (1 - progress) / DECAY + 0.005)
        for weight, momentum in zip(self.matrices, self.momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 0.07)
            update = _orthogonalised(weight.grad.lerp(momentum, 0.93).flatten(1))
            update *= max(1, update.shape[0] / update.shape[1]) ** 0.5
            weight.mul_(1 - rate * self.decay).sub_(update.reshape(weight.shape), alpha=rate)
            weight.grad = None
        self.adam.param_groups[0]["lr"] = rate / 3
        self.adam.step()
        self.adam.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self.momenta, "adam": self.adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.momenta = state["momenta"]
        self.adam.load_state_dict(state["adam"])


def has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32."""
    return device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()


def _is_matrix(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) >= 16


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value near one (Jordan et al., 2024)."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    if has_bfloat16(matrix.device):
        matrix = matrix.bfloat16()
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.7750, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix.float()
