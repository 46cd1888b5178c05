"""The one training loop: AdamW, warm-up then decay, progress, and checkpoints that resume."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from torch import Tensor, nn

from melograft.engine.files.atomic import replacing

CHECKPOINT_SECONDS = 120


def fit(
    network: nn.Module,
    loss: Callable[[np.random.Generator], Tensor],
    validate: Callable[[], Mapping[str, float]],
    checkpoint: Path,
    steps: int,
    learning_rate: float = 2e-3,
    weight_decay: float = 0.02,
) -> None:
    """Train on the batches that `loss` draws, going on from `checkpoint` if it is there."""
    optimiser = torch.optim.AdamW(
        network.parameters(), learning_rate, (0.9, 0.98), weight_decay=weight_decay, fused=True
    )
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    recent: list[float] = []
    saved_at = time.monotonic()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True, soft_wrap=True)) as progress:
        for step in progress.track(range(done, steps), steps, done, description=checkpoint.stem):
            network.train()
            # Flat until the last 40%, so a run that is stopped before then can be given more steps or fewer.
            optimiser.param_groups[0]["lr"] = learning_rate * min((step + 1) / 100, 1, (steps - step) / (0.4 * steps))
            value = loss(np.random.default_rng(step))
            optimiser.zero_grad()
            torch.autograd.backward(value)
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            recent.append(value.item())
            if step + 1 == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                with replacing(checkpoint) as file:
                    state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "done": step + 1}
                    torch.save(state, file)
                network.eval()
                with torch.no_grad():
                    scores = {"loss": float(np.mean(recent)), **validate()}
                progress.console.print(f"step {step + 1}:", *(f"{name} {x:.4f}" for name, x in scores.items()))
                recent, saved_at = [], time.monotonic()
    network.eval()
