"""The Muon optimizer. `torch.optim.Muon` always uses bfloat16, which most CPUs must emulate."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from .distributed import create_autocast

_MOMENTUM = 0.95
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)  # Jordan et al. (2024)
_NEWTON_SCHULZ_STEPS = 5
_ADAMW_UPDATE_RMS = 0.2  # matched, so that both optimizers use one learning rate


class Muon(Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        matrices_by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for matrix in group["params"]:
            if matrix.grad is not None:
                matrices_by_shape[matrix.shape].append(matrix)
        for shape, matrices in matrices_by_shape.items():
            updates = _orthogonalize(torch.stack(list(map(self._apply_momentum, matrices))))
            step_size = group["lr"] * _ADAMW_UPDATE_RMS * max(shape) ** 0.5
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=step_size)

    def _apply_momentum(self, matrix: Any) -> Tensor:
        """Update the momentum buffer of `matrix`, and return its Nesterov direction."""
        state = self.state[matrix]
        if not state:
            state["momentum_buffer"] = torch.zeros_like(matrix)
        return matrix.grad.lerp(
            state["momentum_buffer"].lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM
        )


def _orthogonalize(matrices: Tensor) -> Tensor:
    """Return `matrices` [N, rows, columns] with singular values near 1 (Newton-Schulz)."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalize(matrices.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    with create_autocast(matrices.device):
        for _ in range(_NEWTON_SCHULZ_STEPS):
            gram = matrices @ matrices.mT
            factor = gram.baddbmm(gram, gram, beta=cubic, alpha=quintic)
            matrices = matrices.baddbmm(factor, matrices, beta=linear)
    return matrices
