"""The song so far: a causal Transformer with one position a bar, which sees the bar before and this bar's place."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from melograft.engine.generation.tokens.bars import LENGTHS, PITCHES
from melograft.engine.generation.tokens.cues import CUE_SIZES, PLACE, TRAITS, WANTS
from melograft.engine.generation.vae.encoder import KINSHIPS, Reading
from melograft.engine.generation.vae.layers import CHORD_FEATURES, Block, Fields, Sizes, chord_features
from melograft.engine.music.grid import STEPS

REACH = 48  # bars that a bar can look at, itself included
FARTHEST_GOAL = 8
HEADS = 6


class Goal(NamedTuple):
    """A later bar that is already there, for the bars before it to lead into. What is not known of it is 0."""

    distance: Tensor
    codes: Tensor
    first_note: Tensor  # one more than its step, and its pitch
    chord: Tensor


def goal_of(bars: Reading, distance: Tensor, notes_known: Tensor, chord_known: Tensor) -> Goal:
    first = bars.ends[..., 0, :2] + bars.ends.new_tensor([1, 0])
    return Goal(
        distance * (notes_known | chord_known),
        bars.codes.flatten(-3) * notes_known[..., None],
        first * notes_known[..., None],
        bars.chords[..., 0] * chord_known,
    )


class _Layer(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(sizes.width), sizes.dropout
        self.asked, self.answered = nn.Linear(sizes.width, 3 * sizes.width), nn.Linear(sizes.width, sizes.width)
        self.block = Block(sizes.width, 3 * sizes.width, sizes.dropout)

    def forward(self, x: Tensor, bias: Tensor, cache: Tensor | None) -> Tensor:
        """`cache` has the keys and values of the earlier bars in reach, and room for these."""
        projected = self.asked(self.norm(x)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        if cache is None:
            cache = projected[1:]
        else:
            cache[..., -x.shape[1] :, :] = projected[1:]
        heard = F.scaled_dot_product_attention(projected[0], cache[0], cache[1], bias).transpose(1, 2).flatten(2)
        result: Tensor = self.block(x + F.dropout(self.answered(heard), self.dropout, self.training))
        return result


class Context(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width, codes = sizes.width, KINSHIPS * sizes.code
        self.chords, self.dropout = chord_features(), sizes.dropout
        self.fields = Fields([*CUE_SIZES[PLACE], STEPS, PITCHES, len(LENGTHS)], width)
        self.bar_before = nn.Linear(codes + 2 * CHORD_FEATURES, width)
        self.lags = nn.Embedding(REACH, HEADS)  # the paper's relative positions S
        self.layers = nn.ModuleList(_Layer(sizes) for _ in range(sizes.layers))
        self.norm = nn.LayerNorm(width)
        self.trait_head = nn.Linear(width, sum(CUE_SIZES[TRAITS]))
        self.wants = Fields([*CUE_SIZES[WANTS], FARTHEST_GOAL + 1, STEPS + 1, PITCHES], width)
        self.goal = nn.Linear(codes + CHORD_FEATURES, width, bias=False)
        self.block = Block(width, 2 * width, sizes.dropout)

    def forward(self, before: Reading, cues: Tensor, cache: Tensor | None = None, start: int = 0) -> Tensor:
        """The state at each bar from `start` on, given the bar before each. `cache` is kept up to date."""
        features = torch.cat([before.codes.flatten(2), self.chords.rows[before.chords].flatten(2)], -1)
        x = self.bar_before(features) + self.fields(torch.cat([cues[..., PLACE], before.ends[..., 1, :]], -1))
        x = F.dropout(x, self.dropout, self.training)
        first, stop = max(start + 1 - REACH, 0), start + x.shape[1]
        bar = torch.arange(first, stop, device=x.device)
        lag = bar[start - first :, None] - bar
        bias = (3 * self.lags(lag % REACH)).permute(2, 0, 1).masked_fill((lag < 0) | (lag >= REACH), -torch.inf)
        for index, layer in enumerate(self.layers):
            x = layer(x, bias[None].contiguous(), None if cache is None else cache[index, ..., first:stop, :])
        states: Tensor = self.norm(x)
        return states

    def empty_cache(self, tunes: int, bars: int) -> Tensor:
        return self.lags.weight.new_zeros(len(self.layers), 2, tunes, HEADS, bars, self.goal.out_features // HEADS)

    def traits(self, states: Tensor) -> tuple[Tensor, ...]:
        """Logits for each trait of the bar's phrase."""
        return tuple(self.trait_head(states).split(CUE_SIZES[TRAITS], -1))

    def aims(self, states: Tensor, cues: Tensor, goal: Goal) -> Tensor:
        """The states together with what is wanted of each bar."""
        wants = self.wants(torch.cat([cues[..., WANTS], goal.distance[..., None], goal.first_note], -1))
        aims: Tensor = self.block(
            states + 2 * wants + self.goal(torch.cat([goal.codes, self.chords.rows[goal.chord]], -1))
        )
        return aims
