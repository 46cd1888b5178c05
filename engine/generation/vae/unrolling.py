"""Codes straight back to a piano roll, which the decoder leans on when it is given codes and no notes."""

import torch
from torch import Tensor, nn

from melograft.engine.generation.tokens.bars import PITCHES
from melograft.engine.generation.vae.attention import Level, Source
from melograft.engine.generation.vae.encoder import HALF_STEPS, Aspect
from melograft.engine.generation.vae.layers import Sizes
from melograft.engine.music.grid import STEPS

_HIDDEN, _RANK = 256, 16


class Unroller(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.first = nn.Linear(len(Aspect) * sizes.code + 1, _HIDDEN)
        self.second, self.steps = nn.Linear(_HIDDEN, _HIDDEN), nn.Linear(_HIDDEN, HALF_STEPS * (1 + _RANK))
        self.pitch_head = nn.Linear(_RANK, PITCHES)
        self.trust = nn.Parameter(torch.tensor([1.0, 0.3]))  # in a bar's own codes, and in a blend

    def forward(self, codes: Tensor, split: Tensor, steps: int) -> tuple[Tensor, Tensor]:
        """From two halves' codes, log odds of a note at each step, and logits for its pitch."""
        half = torch.arange(2, device=codes.device)[:, None].expand(*codes.shape[:-2], 1)
        x = nn.functional.gelu(self.first(torch.cat([codes.flatten(-2), 3 * half], -1)))
        rolls = self.steps(x + nn.functional.gelu(self.second(x))).unflatten(-1, (HALF_STEPS, -1)).flatten(-3, -2)
        step = torch.arange(steps, device=codes.device)
        slots = (step + (step >= split[..., None]) * (HALF_STEPS - split[..., None])).clamp(max=STEPS - 1)
        rolls = rolls.take_along_dim(slots[..., None], -2)
        return 2 * rolls[..., 0] - 3, 2 * self.pitch_head(rolls[..., 1:])

    def leanings(self, source: Source, split: Tensor) -> tuple[Tensor, Tensor]:
        """The same for a source that is given by its codes alone, and nothing for any other."""
        level = source.levels[..., 0, :1]
        trust = self.trust[0] * (level == Level.CODE) + self.trust[1] * (level == Level.BLEND)
        onsets, pitches = self(source.codes, split, source.tracks.shape[-2])
        return trust * onsets, trust[..., None] * pitches
