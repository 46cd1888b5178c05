"""A bar's plan, from its aims and sources; and its chords, before the tune is written or under a tune that is given."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from melograft.engine.generation.tokens.bars import PITCHES
from melograft.engine.generation.tokens.chord_names import NAMED_CHORDS
from melograft.engine.generation.vae.attention import Level, Source
from melograft.engine.generation.vae.encoder import MOVES, Aspect
from melograft.engine.generation.vae.layers import CHORD_FEATURES, Block, Fields, Sizes, chord_features
from melograft.engine.music.grid import BEAT, STEPS

SOURCE = 80


class BarPlan(NamedTuple):
    whole: Tensor
    halves: Tensor  # (..., 2 halves, features) of both sources
    echo: Source  # an earlier bar of the same tune
    content: Source  # a bar of the content


class Planner(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width, hidden = sizes.width, 256
        self.chords, self.dropout = chord_features(), sizes.dropout
        self.source = nn.Linear(len(Aspect) * sizes.code + CHORD_FEATURES, SOURCE)
        self.levels = Fields([Level.EXACT + 1] * len(Aspect), SOURCE)
        self.sources, self.block = nn.Linear(4 * SOURCE, width), Block(width, 2 * width, sizes.dropout)
        self.chord_in = nn.Linear(width + 2 * SOURCE + CHORD_FEATURES + 1, hidden)
        self.tune = nn.Linear(2 * 3 * 12 + 1, 2 * hidden, bias=False)
        self.chord_hidden, self.chord_head = nn.Linear(hidden, hidden), nn.Linear(hidden, len(NAMED_CHORDS) + 3)

    def forward(self, aims: Tensor, echo: Source, content: Source) -> BarPlan:
        codes, chords, levels = (
            torch.stack([getattr(source, name) for source in (echo, content)], 3)
            for name in ("codes", "chords", "levels")
        )
        features = torch.cat([codes.flatten(-2), self.chords.rows[chords]], -1)
        halves = (self.source(features) + 3 * self.levels(levels)).flatten(-2)
        return BarPlan(self.block(aims + self.sources(halves.flatten(-2))), halves, echo, content)

    def under(self, tracks: Tensor, split: Tensor, steps: Tensor) -> Tensor:
        """What a given tune says about each half's chord: (..., 2 halves, features)."""
        step = torch.arange(STEPS, device=tracks.device)
        pitch, starts = tracks[..., 0] // (MOVES + 1), tracks[..., 1] > 0
        classes = F.one_hot(pitch % PITCHES % 12, 12) * (pitch > 0)[..., None].float()
        late = step >= split[..., None]
        halves = torch.stack([~late, late & (step < steps[..., None])], -2).float()
        first_beat = (step - split[..., None] * late < BEAT) / BEAT
        weights = [2 * halves / halves.sum(-1, keepdim=True).clamp(min=1)]
        weights += [halves * x[..., None, :] for x in (starts, 2 * first_beat)]
        tune: Tensor = self.tune(F.pad((torch.cat(weights, -2) @ classes).flatten(-2), (0, 1), value=1))
        return torch.unflatten(tune, -1, (2, -1))

    def chord(self, plan: BarPlan, half: int, before: Tensor, tune: Tensor | None = None) -> Tensor:
        """Logits for a half's chord. It can lean to the chord before it, and to either source's."""
        features = torch.cat([plan.whole, plan.halves[:, :, half], 2 * self.chords.rows[before]], -1)
        x = self.chord_in(F.pad(features, (0, 1), value=4 * half))
        x = F.gelu(x if tune is None else x + tune[:, :, half])
        x = x + F.gelu(self.chord_hidden(F.dropout(x, self.dropout, self.training)))
        logits, leanings = self.chord_head(x).split([len(NAMED_CHORDS), 3], -1)
        known = torch.stack([before, plan.echo.chords[..., half], plan.content.chords[..., half]], -1)
        chances: Tensor = logits.scatter_add(-1, known, 3 * leanings)
        return chances
