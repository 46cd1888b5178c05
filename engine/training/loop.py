"""The one training loop: AdamW or Muon, warm-up then decay, progress, and checkpoints that resume."""

import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from joblib import cpu_count
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from melograft.engine.files.atomic import replacing

CHECKPOINT_SECONDS = 120
_MUON_RATE = 1.5  # times AdamW's


class _Batches(Dataset[Any]):
    """A batch depends on nothing but its step, so it is the same after a resume, and on any number of cores."""

    def __init__(self, draw: Callable[[np.random.Generator], Any] | None) -> None:
        self.draw = draw

    def __getitem__(self, step: int) -> Any:
        rng = np.random.default_rng(step)
        return self.draw(rng) if self.draw else rng


def has_bfloat16(device: torch.device) -> bool:
    """Where a processor lacks it, torch imitates it, and is many times slower than in float32."""
    return device.type != "cpu" or any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)


def fit(
    network: nn.Module,
    loss: Callable[[Any], Tensor],
    validate: Callable[[], Mapping[str, float]],
    checkpoint: Path,
    steps: int,
    learning_rate: float = 2e-3,
    weight_decay: float = 0.02,
    muon: bool = False,
    draw: Callable[[np.random.Generator], Any] | None = None,
) -> None:
    """Train, going on from `checkpoint` if it is there.

    `loss` gets each step's random generator, or the batch that `draw` makes with it, its arrays turned into tensors.
    With `muon` the matrices move by Muon, from which networks this small learn far more in each step.
    """
    matrices = _matrices(network) if muon else {}
    others = [parameter for parameter in network.parameters() if parameter not in matrices]
    adamw = torch.optim.AdamW([{"params": others}], betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)
    rates: dict[torch.optim.Optimizer, float] = {adamw: learning_rate}
    if matrices:
        decay = weight_decay / _MUON_RATE
        optimiser: torch.optim.Optimizer = torch.optim.Muon(
            matrices.values(), weight_decay=decay, adjust_lr_fn="match_rms_adamw"
        )
        rates[optimiser] = learning_rate * _MUON_RATE
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, "cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        for optimiser, state in zip(rates, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        done = saved["done"]
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    # A GPU would wait for its batches, so the cores draw them ahead. Only Linux can fork `draw` to them.
    ahead = draw and next(network.parameters()).is_cuda and sys.platform == "linux"
    batches = DataLoader(_Batches(draw), None, sampler=range(done, steps), num_workers=cpu_count() if ahead else 0)
    recent: list[float] = []
    saved_at = time.monotonic()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True, soft_wrap=True)) as progress:
        for step, batch in progress.track(enumerate(batches, done), steps, done, description=checkpoint.stem):
            network.train()
            value = loss(batch)
            network.zero_grad()
            torch.autograd.backward(value)
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for parameter, matrix in matrices.items():
                matrix.grad = None if parameter.grad is None else parameter.grad.reshape(matrix.shape)
            for optimiser, rate in rates.items():
                # Flat until the last 40%, so a run that is stopped before then can be given more steps or fewer.
                optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1, (steps - step) / (0.4 * steps))
                optimiser.step()
            recent.append(value.item())
            if step + 1 == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                with replacing(checkpoint) as file:
                    states = [optimiser.state_dict() for optimiser in rates]
                    torch.save({"network": network.state_dict(), "optimisers": states, "done": step + 1}, file)
                network.eval()
                with torch.no_grad():
                    scores = {"loss": float(np.mean(recent)), **validate()}
                progress.console.print(f"step {step + 1}:", *(f"{name} {x:.4f}" for name, x in scores.items()))
                recent, saved_at = [], time.monotonic()
    network.eval()


def _matrices(network: nn.Module) -> dict[Tensor, Tensor]:
    """Muon takes only two axes, so each layer's weights are viewed as the squarest matrix that they fold into."""
    tables = {module.weight for module in network.modules() if isinstance(module, nn.Embedding)}
    views: dict[Tensor, Tensor] = {}
    for parameter in network.parameters():
        folds = [(parameter.shape[:axis].numel(), parameter.shape[axis:].numel()) for axis in range(parameter.ndim + 1)]
        if min(shape := max(folds, key=min)) > 1 and parameter not in tables:
            views[parameter] = parameter.detach().view(shape)
    return views
