"""Content: a variational code for each half bar, in heads with fixed meanings.

Codes are shaped (bars, 2 halves, 3 aspects, size). Contour is in scale steps, so a sequence has its model's contour.
"""

from enum import IntEnum

import numpy as np
import torch
from torch import Tensor, nn

from melograft.engine.generation.tokens.bars import DEGREE, LENGTHS, PITCHES, Bars
from melograft.engine.music.grid import BEAT, STEPS
from melograft.engine.music.notes import Ints

WIDEST_MOVE = 9  # in scale steps
MOVES = 2 * WIDEST_MOVE + 2  # the last is for a note with nothing before it
HALF_STEPS = STEPS // 2


class Aspect(IntEnum):
    RHYTHM = 0
    CONTOUR = 1
    PITCH = 2


def move_index(pitch: Ints, previous: Ints) -> Ints:
    moves = np.clip(DEGREE[pitch] - DEGREE[previous], -WIDEST_MOVE, WIDEST_MOVE) + WIDEST_MOVE
    return np.where(previous > 0, moves, MOVES - 1)


class Places(nn.Module):
    """An embedding of a step within its half bar, which shares what it learns between beats."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.in_half = nn.Parameter(0.7 * torch.randn(HALF_STEPS, width))
        self.in_beat = nn.Parameter(0.5 * torch.randn(BEAT, width))

    def forward(self, step: Tensor) -> Tensor:
        return nn.functional.embedding(step, self.in_half + self.in_beat.repeat(HALF_STEPS // BEAT, 1))


class AspectLinear(nn.Module):
    """A separate linear layer for each aspect, over (..., 3, features)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(len(Aspect), inputs, outputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(len(Aspect), 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        by_aspect = torch.baddbmm(self.bias, x.flatten(0, -3).transpose(0, 1), self.weight)
        return by_aspect.transpose(0, 1).reshape(*x.shape[:-1], -1)


class Encoder(nn.Module):
    def __init__(self, width: int, code: int) -> None:
        super().__init__()
        self.places = Places(len(Aspect) * width)
        self.values = nn.Embedding(len(LENGTHS) + MOVES + PITCHES, width)
        self.shared = nn.Parameter(torch.ones(len(Aspect), width) * torch.tensor([[1.5], [0.5], [0.5]]))
        self.layers = nn.Sequential(AspectLinear(width, 2 * width), nn.GELU(), AspectLinear(2 * width, 2 * code))
        self.log_scale = nn.Parameter(torch.full((len(Aspect), code), -1.5))

    def forward(self, bars: Bars) -> tuple[Tensor, Tensor]:
        """The mean and log variance of each code."""
        bar, step = np.nonzero(bars["pitch"])
        pitch = bars["pitch"][bar, step].astype(np.int64)
        previous = np.where(np.diff(bar, prepend=-1) == 0, np.roll(pitch, 1), 0)
        split = bars["split"][bar]
        late = step >= split
        values = (bars["length"][bar, step], len(LENGTHS) + move_index(pitch, previous), len(LENGTHS) + MOVES + pitch)
        index = torch.as_tensor(
            np.column_stack([2 * bar + late, step - split * late, *values]), device=self.shared.device
        )

        notes = self.places(index[:, 1]).unflatten(1, self.shared.shape) * (self.values(index[:, 2:]) + self.shared)
        halves = notes.new_zeros(2 * len(bars), *self.shared.shape).index_add_(0, index[:, 0], notes)
        mu, log_var = self.layers(halves / 3).float().unflatten(0, (-1, 2)).chunk(2, -1)
        return mu, log_var - 4

    def placed(self, codes: Tensor) -> Tensor:
        """Codes in the space where distance means unlikeness. It leaves out what the decoder alone needs."""
        return codes * self.log_scale.exp()

    def kinship(self, these: Tensor, those: Tensor) -> Tensor:
        """How alike two codes are, for each half and aspect, from 0 to 1."""
        return (-self.placed(these - those).square().sum(-1)).exp()

    def kinships(self, these: Tensor, those: Tensor) -> Tensor:
        """`kinship` of every pair: (these, those, 2, 3)."""
        ours, theirs = (self.placed(codes).flatten(1, 2).transpose(0, 1) for codes in (these, those))
        distances = ours.square().sum(-1)[..., None] + theirs.square().sum(-1)[:, None] - 2 * ours @ theirs.mT
        return (-distances.clamp(min=0)).exp().permute(1, 2, 0).reshape(len(these), len(those), 2, -1)
