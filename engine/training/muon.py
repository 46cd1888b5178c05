"""Muon for a network's matrices: momentum, made orthogonal by five Newton-Schulz steps.

Networks this small learn far more from each batch that way. Matrices of one shape are handled in one batch, since
`torch.optim.Muon` would spend longer on its many tiny products than the network does on its gradient.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.utils.hooks import RemovableHandle

_MOMENTUM, _UPDATE_RMS = 0.95, 0.3


def muon_steps(network: nn.Module) -> RemovableHandle:
    """Inside this context each optimiser step moves the matrices by Muon, at its learning rate, and not by AdamW."""
    by_shape: dict[tuple[int, int], list[Any]] = defaultdict(list)
    for parameter in network.parameters():
        if min(shape := _as_matrix(parameter.shape)) > 1:
            by_shape[shape].append(parameter)
    momenta = {shape: matrices[0].new_zeros(len(matrices), *shape) for shape, matrices in by_shape.items()}

    @torch.no_grad()
    def step(optimiser: torch.optim.Optimizer, *_: object) -> None:
        rate, decay = (optimiser.param_groups[0][setting] for setting in ("lr", "weight_decay"))
        for shape, matrices in by_shape.items():
            gradients = torch.stack([matrix.grad.reshape(shape) for matrix in matrices])
            ahead = gradients.lerp(momenta[shape].lerp_(gradients, 1 - _MOMENTUM), _MOMENTUM)
            size = rate * _UPDATE_RMS * max(shape) ** 0.5
            for matrix, update in zip(matrices, _orthogonal(ahead), strict=True):
                matrix.mul_(1 - rate * decay).sub_(update.reshape(matrix.shape), alpha=size)
                matrix.grad = None

    return register_optimizer_step_pre_hook(step)


def _as_matrix(shape: torch.Size) -> tuple[int, int]:
    """The squarest matrix that these axes fold into."""
    return max(((shape[:axis].numel(), shape[axis:].numel()) for axis in range(len(shape))), key=min)


def _orthogonal(x: Tensor) -> Tensor:
    if x.shape[1] > x.shape[2]:
        return _orthogonal(x.mT).mT
    x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
