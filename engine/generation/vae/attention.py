"""Form: variational masked attention (the paper's sections 3.1 and 3.3), and a learned prior over it.

Each half bar points at an earlier bar, or at its own for new material, and says how closely it follows that bar in
each aspect. A song gives both through its kinships alone, so no tune can pass. The prior gives them where no song does.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from melograft.engine.generation.tokens.cues import Cue
from melograft.engine.generation.vae.context import REACH
from melograft.engine.generation.vae.encoder import FIGURES, KINSHIPS, Aspect, Reading, roll_table, whole_bars
from melograft.engine.generation.vae.layers import Block, Fields, Sizes, Table

GRADE_EDGES = (0.25, 0.45, 0.65, 0.82, 0.97)
GRADES = len(GRADE_EDGES) + 1
SURVEY_HEADS = 3
# Equation 10's penalty on the diagonal: a half bar is new unless an earlier one promises more than this.
NEW_BELOW, SHARPNESS = 0.42, 40.0
_OPTION = 48


class Level(IntEnum):
    """How a source is to be followed."""

    ABSENT = 0
    NEW = 1  # the attention is on the diagonal
    CODE = 2  # only its codes are given, and they are the bar's own
    BLEND = 3  # only codes are given, and they lie between two bars'
    UNSTATED = 4
    FARTHEST = 5
    EXACT = FARTHEST + GRADES - 1


class Source(NamedTuple):
    """What each half of a bar follows."""

    codes: Tensor  # (..., 2 halves, 3 aspects, size)
    tracks: Tensor  # (..., steps, 2)
    chords: Tensor  # (..., 2 halves)
    levels: Tensor  # (..., 2 halves, 3 aspects)


def level_of(kinship: Tensor) -> Tensor:
    return Level.FARTHEST + torch.bucketize(kinship.contiguous(), kinship.new_tensor(GRADE_EDGES))


def source_of(bars: Reading, pointers: Tensor, levels: Tensor, late: Tensor) -> Source:
    """For `pointers` (tunes, any, 2 halves) into those bars. `late` marks the steps of the second half."""
    tune, half = (torch.arange(count, device=pointers.device) for count in (len(bars.codes), 2))
    tune, level = tune[:, None, None], levels[..., 0]
    shown = level >= Level.UNSTATED
    tracks = bars.tracks[:, :, : late.shape[-1]][tune, pointers] * shown[..., None, None]
    return Source(
        bars.codes[tune, pointers, half] * (level >= Level.CODE)[..., None, None],
        torch.where(late[..., None], tracks[:, :, 1], tracks[:, :, 0]),
        bars.chords[tune, pointers, half] * shown,
        levels,
    )


def posterior(kinships: Tensor, counts: Tensor) -> Tensor:
    """The mean of each half bar's attention logits, (tunes, bars, bars, 2 halves). Their variance is 1."""
    whole = whole_bars(kinships, counts, counts)
    halves = kinships[..., :FIGURES, :].mean(-1) * (counts[:, :, None] + counts[:, None] > 0)
    # Of equally close bars, the one that carries on what the bar before followed is the likelier.
    promise = 0.55 * halves + (0.45 * whole + 0.1 * F.pad(whole, (1, -1, 1, -1)))[..., None]
    bar = torch.arange(counts.shape[1], device=counts.device)
    promise = promise.where(((bar[:, None] > bar) & counts.any(-1)[:, None])[..., None], -torch.inf)
    return SHARPNESS * promise.masked_fill((bar[:, None] == bar)[..., None], NEW_BELOW)


class Prior(nn.Module):
    """Draws for a bar, in a chain: the first half's pointer and levels, then the second's."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width, half_code = sizes.width, len(Aspect) * sizes.code
        self.key, self.code_key = nn.Linear(width, _OPTION), nn.Linear(KINSHIPS * sizes.code, _OPTION, bias=False)
        self.lags, self.relation = nn.Embedding(REACH, _OPTION), nn.Linear(KINSHIPS + 4, _OPTION)
        self.queries = nn.ModuleList(nn.Linear(width, 2 * _OPTION) for _ in range(2))
        self.same_bar = nn.Parameter(torch.randn(_OPTION))
        self.followed = nn.ModuleList(nn.Linear(_OPTION + half_code, width) for _ in range(2))
        self.block, self.level_head = Block(width, width, sizes.dropout), nn.Linear(width, GRADES ** len(Aspect))
        self.level_fields = Fields([Level.EXACT + 1] * len(Aspect), width)
        self.level_table = Table(Level.FARTHEST + np.indices([GRADES] * len(Aspect)).reshape(len(Aspect), -1).T)

    def options(self, states: Tensor, codes: Tensor, cues: Tensor, lag: Tensor, runs_on: Tensor) -> Tensor:
        """Each bar in reach as each of the last bars sees it: (tunes, last bars, bars, features).

        `runs_on` is the kinship between the bars before the two.
        """
        compared = cues[..., [Cue.LETTER, Cue.BARS_IN, Cue.BARS_LEFT]]
        same = (compared[:, -len(lag) :, None] == compared[:, None]) & (compared[:, None] > 0)
        relation = torch.cat([runs_on.flatten(-2), same, same[..., :2].all(-1, keepdim=True)], -1)
        own = self.key(states)[:, None] + self.code_key(codes.flatten(2))[:, None] * (lag > 0)[..., None]
        options: Tensor = own + self.lags(lag.clamp(0, REACH - 1)) + self.relation(2 * relation)
        return options

    def pointer(self, aims: Tensor, options: Tensor, first: Tensor | None) -> tuple[Tensor, Tensor]:
        """Logits for a half's pointer, and the options as it sees them. The second half is told the `first`'s."""
        if first is not None:
            options = options + F.one_hot(first, options.shape[2])[..., None] * self.same_bar
        shift, weights = self.queries[first is not None](aims)[:, :, None].chunk(2, -1)
        return (F.gelu(options + shift) * weights).sum(-1) / _OPTION**0.5, options

    def levels(self, aims: Tensor, options: Tensor, pointer: Tensor, codes: Tensor, half: int) -> tuple[Tensor, Tensor]:
        """Logits for the rows of `level_table`, and the aims once it is drawn. `codes` are the followed half's."""
        option = options.take_along_dim(pointer[..., None, None], 2)[:, :, 0]
        aims = self.block(aims + self.followed[half](torch.cat([option, codes.flatten(2)], -1)))
        return self.level_head(aims), aims


class Survey(nn.Module):
    """Soft attention over all earlier bars, which mixes their piano rolls as equation 5 mixes codes.

    Given a form's kinships, it shows the decoder what the bars to be like and unlike do. Without, the song's habits.
    """

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.rolls = roll_table()
        self.kin, self.lags = nn.Linear(2 * KINSHIPS + 1, 32), nn.Embedding(REACH, 32)
        self.head = nn.Linear(32, 2 * SURVEY_HEADS)
        self.summary = nn.Linear(2 * SURVEY_HEADS * KINSHIPS + 1, sizes.width, bias=False)

    def forward(
        self, bars: Reading, lag: Tensor, kinships: Tensor, given: Tensor, late: Tensor
    ) -> tuple[Tensor, Tensor]:
        """A summary for the plan, and the mixed rolls (tunes, last bars, steps, heads, roll)."""
        earlier = ((lag > 0) & bars.counts.any(-1)[:, None])[..., None]
        flag = given[..., None, None].expand_as(earlier)
        kinships = kinships.flatten(-2) * flag * earlier
        usual = kinships.sum(2, keepdim=True) / earlier.sum(2, keepdim=True).clamp(min=1)
        hidden = self.kin(4 * torch.cat([kinships, kinships - usual, flag], -1)) + self.lags(lag.clamp(0, REACH - 1))
        weights = ((2 * self.head(F.gelu(hidden))).masked_fill(~earlier, -1e4).softmax(2) * earlier).mT
        rolls = self.rolls.rows[bars.tracks[:, :, : late.shape[-1], 0]]
        mixes = (weights.flatten(1, 2) @ rolls.flatten(2)).view(*weights.shape[:2], 2, SURVEY_HEADS, *rolls.shape[2:])
        summary = self.summary(torch.cat([2 * (weights @ kinships).flatten(2), given[..., None]], -1))
        return summary, torch.where(late[:, :, None, :, None], mixes[:, :, 1], mixes[:, :, 0]).transpose(2, 3)
