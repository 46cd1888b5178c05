"""Form: variational masked attention (the paper's sections 3.1 and 3.3).

Each half bar's rhythm and tune point at an earlier bar, or at the bar itself for new material. The attention sees only
how akin the bars' codes are, never the codes, so no tune can pass through it.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from melograft.engine.generation.vae.encoder import Aspect

CANDIDATES, LONGEST_LAG = 6, 32
HEADS = ("Rhythm, first half", "Tune, first half", "Rhythm, second half", "Tune, second half")
HEAD_OF_ASPECT = [0, 1, 1]  # contour and pitch say much the same, so they attend together


class Attention(NamedTuple):
    """A Gaussian over each bar's logits. Choice 0 is the bar itself, and the rest are its likeliest earlier bars."""

    choices: Tensor  # (bars, choices)
    mu: Tensor  # (bars, choices, 2 halves, 2 heads)
    log_var: Tensor
    allowed: Tensor  # (bars, choices)

    def of_bar(self, bar: int) -> Attention:
        return Attention(*(rows[bar : bar + 1] for rows in self))

    def weights(self, noise: Tensor | float = 0) -> Tensor:
        """A: equation 1, with the logits sampled as in figure 9."""
        logits = 3 * (self.mu + (self.log_var / 2).exp() * noise)
        return logits.masked_fill(~self.allowed[..., None, None], -1e4).softmax(1)


class FormAttention(nn.Module):
    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.kin = nn.Linear(2 * len(Aspect) + 4, width)
        self.lags = nn.Embedding(LONGEST_LAG + 1, width)  # the paper's relative positions S
        self.layers = nn.Sequential(nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, 8))
        nn.init.normal_(self.lags.weight, std=0.1)

    def forward(self, kinship: Tensor, counts: Tensor) -> Attention:
        """`kinship` is (bars, bars, 2 halves, 3 aspects) and `counts` the notes in each half bar."""
        bar = torch.arange(len(kinship), device=kinship.device)[:, None]
        halves = kinship.mean(-1) * (counts[:, None] + counts > 0)
        whole = halves.mean(-1)
        earlier = (bar > bar.T) & (counts.sum(1) > 0)
        # Of equal repeats the first is the source, and the rest lead back to it.
        promise = (whole + halves.amax(-1) - 1e-5 * bar.T).masked_fill(~earlier, -1)
        best = nn.functional.pad(promise, (0, CANDIDATES), value=-1).topk(CANDIDATES)
        allowed = nn.functional.pad(best.values > -1, (1, 0), value=True)
        choices = torch.cat([bar, best.indices], 1) * allowed

        around = nn.functional.pad(whole, (1, 1, 1, 1))
        neighbours = torch.stack([around[bar, choices], around[bar + 2, choices + 2]], -1)
        busy = counts[:, None].expand(-1, CANDIDATES + 1, -1).clamp(max=6) / 6
        seen = torch.cat([kinship[bar, choices].flatten(2), neighbours, busy], -1)
        hidden = self.kin(4 * seen - 2) + self.lags((bar - choices).clamp(max=LONGEST_LAG))
        mu, log_var = self.layers(hidden).unflatten(-1, (2, 2, 2)).unbind(-1)
        return Attention(choices, mu, log_var, allowed)
