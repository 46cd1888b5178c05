"""Small parts that the network's modules share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from melograft.engine.generation.tokens.chord_names import NAMED_CHORDS

CHORD_FEATURES = 36


@dataclass(frozen=True)
class Sizes:
    code: int = 16
    encoder: int = 96
    width: int = 192
    layers: int = 3
    memory: int = 224
    dropout: float = 0.0  # for runs that pass over the corpus many times


class Table(nn.Module):
    """Fixed rows to look up, which move with the network to its device."""

    rows: Tensor

    def __init__(self, rows: np.ndarray) -> None:
        super().__init__()
        self.register_buffer("rows", torch.as_tensor(rows), persistent=False)


class Fields(nn.Embedding):
    """The sum of an embedding of each column, where the columns have that many values."""

    offsets: Tensor

    def __init__(self, sizes: Sequence[int], width: int) -> None:
        super().__init__(sum(sizes), width)
        self.register_buffer("offsets", torch.tensor([0, *sizes[:-1]]).cumsum(0), persistent=False)
        nn.init.normal_(self.weight, std=0.5 / len(sizes) ** 0.5)

    def forward(self, columns: Tensor) -> Tensor:
        return F.embedding(columns + self.offsets, self.weight).sum(-2)


class Block(nn.Module):
    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(width), dropout
        self.wider, self.narrower = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + F.dropout(self.narrower(F.gelu(self.wider(self.norm(x)))), self.dropout, self.training)


def chord_features() -> Table:
    """Each named chord as the paper has it: its root, its bass and its tones."""
    features = np.zeros((len(NAMED_CHORDS), CHORD_FEATURES), np.float32)
    for row, chord in zip(features, NAMED_CHORDS, strict=True):
        if chord:
            row[[chord.root, 12 + chord.bass, *(24 + tone for tone in chord.tones)]] = 1
    return Table(features)


def picked(values: Tensor, index: Tensor) -> Tensor:
    """From (rows, choices, ...), what `index` (rows, ...) names in each row."""
    return values[torch.arange(len(values), device=index.device).view(-1, *[1] * (index.ndim - 1)), index]
