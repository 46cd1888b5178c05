"""The melody networks' layers on torch, for training."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from melograft.engine.analysis.timing.beat_network import OnsetFeatures
from melograft.engine.melody.features.line_features import LineFeatures
from melograft.engine.melody.features.note_features import NoteFeatures
from melograft.engine.melody.features.part_features import PartFeatures
from melograft.engine.melody.networks.layers import NORM_EPSILON, Array
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.training.loop import has_bfloat16
from melograft.engine.weights import best_device

# bfloat16 is several times faster than float32, but only for shapes that keep coming back: each new one is compiled.
ROW_MULTIPLE = 512
_ONE_ROW_A_PART = ("part_statistics", "song")


class TorchLayers[Sizes](nn.Module):
    """A layer is made when it is first used, so run the network once before asking for its parameters."""

    def __init__(self, sizes: Sizes, dropout: float = 0.0) -> None:
        super().__init__()
        self.sizes, self.dropout, self.device = sizes, dropout, best_device()

    def tensor(self, x: Array) -> Tensor:
        return torch.as_tensor(x, device=self.device)

    def dense(self, name: str, x: Array, width: int) -> Array:
        if not hasattr(self, name):
            self.add_module(name, nn.Linear(x.shape[1], width).to(self.device))
        layer = getattr(self, name)
        kind = torch.bfloat16 if has_bfloat16(self.device) and not len(x) % ROW_MULTIPLE else torch.float32
        return functional.linear(self.tensor(x).to(kind), layer.weight.to(kind), layer.bias.to(kind))

    def relu(self, x: Tensor) -> Tensor:
        if not self.training:
            return x.relu()
        # Eight dice from each random number: torch's dropout draws one, and takes a seventh of a run on a CPU.
        dice = x.new_empty(x.numel() // 8, dtype=torch.int64).random_(-(2**63), None).view(torch.uint8).view(x.shape)
        lost = round(self.dropout * 256)
        return x.relu() * dice.clamp_(max=lost).eq_(lost).to(x.dtype).mul_(256 / (256 - lost))

    def norm(self, x: Tensor) -> Tensor:
        return x * (x.square().mean(1, keepdim=True) + NORM_EPSILON).rsqrt()

    def exp(self, x: Tensor) -> Tensor:
        return x.exp()

    def beside(self, xs: Sequence[Array]) -> Tensor:
        return torch.cat([self.tensor(x).to(xs[0].dtype) for x in xs], 1)

    def take(self, x: Tensor, rows: Ints) -> Tensor:
        taken: Tensor = _Take.apply(x, self.tensor(rows).flatten())
        return taken.view(*rows.shape, -1)

    def total(self, x: Tensor, group: Ints) -> Tensor:
        return _sum_rows(x, self.tensor(group), int(group.max()) + 1)

    def dot(self, x: Tensor, y: Tensor, axis: int) -> Tensor:
        return (x * y).sum(axis)


def note_loss[Features: (PartFeatures, LineFeatures, NoteFeatures, OnsetFeatures)](
    net: TorchLayers[Any], score: Callable[..., Tensor], batch: tuple[Features, Array]
) -> Tensor:
    """For a network that answers yes or no for each note. The batch's filler has no answers."""
    features, answers = batch
    odds = score(net, type(features)._make(map(net.tensor, features)))[: len(answers)]
    return functional.binary_cross_entropy_with_logits(odds.float(), net.tensor(answers))


def some_stretch(length: int, count: int, rng: Generator) -> slice:
    """`count` of that many rows, around a random one, so that the two ends are not slighted."""
    first = (rng.integers(length) - count // 2).clip(0, length - count)
    return slice(first, first + count)


def with_gaps(measures: Floats, share: float, rng: Generator) -> Floats:
    """That share of the columns blanked, or a network would come to know its training songs by their measures."""
    return measures * ((rng.random(measures.shape[1]) > share) / np.float32(1 - share))


def batched[Features: (PartFeatures, LineFeatures, NoteFeatures, OnsetFeatures)](examples: list[Features]) -> Features:
    """The examples as one, and after them a filler that rounds the rows up to a multiple of `ROW_MULTIPLE`."""
    spare = ROW_MULTIPLE - sum(len(features[0]) for features in examples) % ROW_MULTIPLE

    def column(name: str) -> NDArray[Any]:
        arrays: list[NDArray[Any]] = [getattr(features, name) for features in examples]
        rows = 1 if name in _ONE_ROW_A_PART else spare
        arrays.append(np.zeros_like(arrays[0], shape=(rows, *arrays[0].shape[1:])))
        if arrays[0].dtype == np.int64:  # links and groups go on counting from the example before
            counts: list[int] = [len(array) if array.ndim == 2 else array.max() + 1 for array in arrays]
            arrays = [array + first for array, first in zip(arrays, np.cumsum([0, *counts[:-1]]), strict=True)]
        return np.concatenate(arrays)

    return type(examples[0])(*map(column, examples[0]._fields))


def _sum_rows(x: Tensor, group: Tensor, count: int) -> Tensor:
    """In float32, since a long sum in bfloat16 stops growing."""
    sums = torch.zeros(count, x.shape[1], device=x.device)
    return sums.scatter_add(0, group[:, None].expand_as(x), x.float()).to(x.dtype)


class _Take(torch.autograd.Function):
    """`x[rows]`, whose own gradient is several times slower on a CPU."""

    @staticmethod
    def forward(context: Array, x: Tensor, rows: Tensor) -> Tensor:
        context.rows, context.count = rows, len(x)
        return x.index_select(0, rows)

    @staticmethod
    def backward(context: Array, gradient: Tensor) -> tuple[Tensor, None]:
        return _sum_rows(gradient, context.rows, context.count), None
