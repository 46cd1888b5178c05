"""The network that scores chords and keys in each frame.

Every weight is shared by the twelve pitch classes, so it learns each progression once for all keys. It works at
three rates: eighths for the notes, quarters for the chords, and bars for the key.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from melograft.engine.analysis.harmony.frames import FEATURES
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.qualities import intervals_of

# Each sound has one name: Am7/C is C6, and Gsus4/C is Csus2.
SHAPES = (
    *((quality, bass) for quality in ("maj", "min", "dim", "7", "maj7") for bass in intervals_of(quality)),
    *(("min7", bass) for bass in (0, 7, 10)),
    *((quality, 0) for quality in ("sus2", "sus4", "sus4(b7)", "maj6", "min6", "hdim7", "dim7", "aug", "minmaj7")),
    ("maj", 2),
)
CHORDS = (*(Chord(root, quality, bass) for root in range(12) for quality, bass in SHAPES), None)
KEYS = tuple(Key(tonic, minor) for tonic in range(12) for minor in (False, True))
FRAMES_PER_KEY = 8


@dataclass(frozen=True)
class HarmonySizes:
    width: int = 64
    shared: int = 12  # how many numbers each pitch class shows to the other eleven
    dropout: float = 0.15


class HarmonyScores(NamedTuple):
    chords: Tensor  # (batch, frames, CHORDS)
    changes: Tensor  # (batch, frames): the log odds that a chord starts here
    keys: Tensor  # (batch, frames / FRAMES_PER_KEY, KEYS)


class AcrossPitch(nn.Module):
    """A linear map whose weights depend only on the interval between two pitch classes."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(12, inputs, outputs) / (12 * inputs) ** 0.5)

    def forward(self, x: Tensor) -> Tensor:
        interval = (torch.arange(12)[:, None] - torch.arange(12)) % 12
        matrix = self.weight[interval].transpose(1, 2).flatten(2).flatten(0, 1)
        return (x.flatten(2) @ matrix).view(*x.shape[:3], -1)


class Block(nn.Module):
    def __init__(self, sizes: HarmonySizes, dilation: int) -> None:
        super().__init__()
        self.across_time = nn.Conv2d(sizes.width, sizes.width, (3, 1), padding=(dilation, 0), dilation=(dilation, 1))
        self.across_pitch = nn.Sequential(
            nn.Linear(sizes.width, sizes.shared, bias=False), AcrossPitch(sizes.shared, sizes.width)
        )
        self.forget = nn.Dropout(sizes.dropout)
        self.out = nn.Linear(sizes.width, sizes.width, bias=False)

    def forward(self, x: Tensor) -> Tensor:  # (batch, frames, 12, width)
        mixed = self.across_time(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1) + self.across_pitch(x)
        return x + self.out.forward(self.forget(mixed.relu_()))


class HarmonyNetwork(nn.Module):
    def __init__(self, sizes: HarmonySizes) -> None:
        super().__init__()
        self.embed = AcrossPitch(FEATURES, sizes.width)
        self.eighths = Block(sizes, 1)
        self.quarters = nn.Sequential(*(Block(sizes, dilation) for dilation in (1, 2, 4)))
        self.bars = nn.Sequential(*(Block(sizes, dilation) for dilation in (1, 2, 4, 8)))
        self.quarters_in_key = Block(sizes, 1)
        self.eighths_in_key = Block(sizes, 1)
        self.key = nn.Linear(sizes.width, 2)
        self.chord = nn.Linear(sizes.width, len(SHAPES))
        self.frame = nn.Sequential(nn.Linear(sizes.width, sizes.width), nn.ReLU(), nn.Linear(sizes.width, 2))

    def forward(self, features: Tensor) -> HarmonyScores:  # (batch, frames, 12, FEATURES)
        frames = features.shape[1]
        eighths = self.eighths(self.embed(F.pad(features, (0, 0, 0, 0, 0, -frames % FRAMES_PER_KEY))).relu_())
        quarters = self.quarters(eighths.unflatten(1, (-1, 2)).mean(2))
        bars = self.bars(quarters.unflatten(1, (-1, FRAMES_PER_KEY // 2)).mean(2))
        quarters = self.quarters_in_key(_with_context(quarters, bars))
        eighths = self.eighths_in_key(_with_context(eighths, quarters))
        no_chord, change = self.frame(eighths.mean(2)).unbind(-1)
        chords = torch.cat([self.chord(eighths).flatten(2), no_chord[..., None]], -1)
        return HarmonyScores(chords[:, :frames], change[:, :frames], self.key(bars).flatten(2))


def _with_context(fine: Tensor, coarse: Tensor) -> Tensor:
    return (torch.unflatten(fine, 1, (coarse.shape[1], -1)) + coarse[:, :, None] / 2).flatten(1, 2)
