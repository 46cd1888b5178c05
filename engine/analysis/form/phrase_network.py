"""The network that scores every possible phrase, and the semi-Markov model that those scores make.

Repeats start and end where their sources do, so each bar attends to the bars that it resembles.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from melograft.engine.analysis.form.phrase_features import BAR_FEATURES, LIKENESSES

LONGEST_PHRASE = 20
IMPOSSIBLE = -1e4
_HEADS = 2


@dataclass(frozen=True)
class PhraseSizes:
    width: int = 48
    pair_width: int = 12
    dropout: float = 0.2


class Block(nn.Module):
    def __init__(self, sizes: PhraseSizes, dilation: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(sizes.width)
        self.across_bars = nn.Conv1d(sizes.width, sizes.width, 3, padding=dilation, dilation=dilation)
        self.from_repeats = nn.Linear(_HEADS * sizes.width, sizes.width, bias=False)
        self.out = nn.Sequential(nn.GELU(), nn.Dropout(sizes.dropout), nn.Linear(sizes.width, sizes.width))

    def forward(self, x: Tensor, attention: Tensor, present: Tensor) -> Tensor:
        h = self.norm(x) * present[..., None]
        repeats = (attention @ h[:, None]).transpose(1, 2).flatten(2)
        return x.add(self.out(self.across_bars(h.mT).mT + self.from_repeats(repeats)))


class PhraseNetwork(nn.Module):
    def __init__(self, sizes: PhraseSizes) -> None:
        super().__init__()
        self.runs = nn.Conv2d(LIKENESSES, sizes.pair_width, (9, 1), padding=(4, 0))
        self.pair = nn.Linear(sizes.pair_width, _HEADS + 2)
        self.bar = nn.Sequential(nn.Dropout(sizes.dropout / 2), nn.Linear(BAR_FEATURES + 1, sizes.width))
        self.likest = nn.Linear(2 * sizes.pair_width, sizes.width)
        self.nearby = nn.Linear(8 * sizes.pair_width, sizes.width)
        self.blocks = nn.ModuleList(Block(sizes, dilation) for dilation in (1, 2, 4, 1, 4, 8))
        self.out = nn.Sequential(nn.LayerNorm(sizes.width), nn.Linear(sizes.width, 2 * LONGEST_PHRASE + 1))

    def forward(self, features: Tensor, likenesses: Tensor, counts: Tensor) -> Tensor:
        """The score of a phrase of each length from each bar: (batch, bars, LONGEST_PHRASE).

        `features` is (batch, bars, BAR_FEATURES), `likenesses` (batch, LIKENESSES, bars, bars), and `counts` tells
        how many of each row's bars are not padding.
        """
        bars = features.shape[1]
        bar = torch.arange(bars)
        present = bar < counts[:, None]
        # Turned so that a column holds one lag, and a repeated passage runs down it. The last columns look back.
        other = (bar[:, None] + bar) % bars
        by_lag = likenesses.gather(-1, other.expand_as(likenesses))
        real = present[:, :, None] & present[:, other] & (bar > 0)
        pairs = self.runs(by_lag.contiguous(memory_format=torch.channels_last)).relu().permute(0, 2, 3, 1)
        later = other > bar[:, None]
        ahead, behind = pairs * (real & later)[..., None], pairs * (real & ~later)[..., None]
        likest = torch.cat([ahead.amax(2), behind.amax(2)], -1)
        ahead = F.pad(ahead[:, :, 1 : LONGEST_PHRASE + 1], (0, 0, 0, max(0, LONGEST_PHRASE + 1 - bars)))
        behind = F.pad(behind[:, :, -LONGEST_PHRASE:].flip(2), (0, 0, 0, max(0, LONGEST_PHRASE - bars)))
        nearby = torch.cat([ahead[:, :, [0, 1, 3, 7]], behind[:, :, [0, 1, 3, 7]]], -1).flatten(2)

        # Lag 0 scores 0, so a bar that is like no other attends to itself.
        pull = torch.where(real[..., None], 3 * self.pair(pairs)[..., :_HEADS] - 3, IMPOSSIBLE * (bar > 0)[:, None])
        attention = pull.permute(0, 3, 1, 2).softmax(-1)
        attention = attention.gather(-1, ((bar - bar[:, None]) % bars).expand_as(attention))
        x = self.bar(torch.cat([features, present[..., None]], -1)) + self.likest(likest) + self.nearby(nearby)
        for block in self.blocks:
            x = block(x, attention, present)

        boundary, starting, ending = self.out(x).split([1, LONGEST_PHRASE, LONGEST_PHRASE], -1)
        last = bar[:, None] + torch.arange(LONGEST_PHRASE)
        scores = boundary + starting + ending.gather(1, last.clamp(max=bars - 1).expand_as(ending))
        scores = scores + self.pair(ahead)[..., -2] + self.pair(behind)[..., -1]
        return torch.where(last < counts[:, None, None], scores, IMPOSSIBLE)


def log_totals(scores: Tensor) -> Tensor:
    """For each bar line, the log of the summed weight of all the ways to cut the bars before it into phrases."""
    length = torch.arange(LONGEST_PHRASE)
    first = torch.arange(scores.shape[1])[:, None] - length
    by_last_bar = scores[:, first.clamp(min=0), length]
    recent = F.pad(scores.new_zeros(len(scores), 1), (0, LONGEST_PHRASE - 1), value=IMPOSSIBLE)
    totals = [recent[:, :1]]
    for ending in by_last_bar.unbind(1):
        totals.append((recent + ending).logsumexp(-1, keepdim=True))
        recent = torch.cat([totals[-1], recent[:, :-1]], -1)
    return torch.cat(totals, -1)
