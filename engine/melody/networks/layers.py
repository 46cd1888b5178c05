"""The few operations that the melody networks are written in.

Each network is one function over `Layers`. The app runs it on numpy, since torch would make `find` several
times slower to start in each of its processes; the trainers run the very same function on torch. Rows are packed,
never padded, so a `group` (for each row, the number of its bar, say) stands where a padded network would have an axis.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from melograft.engine.music.notes import Floats, Ints
from melograft.engine.weights import read_weights

Array = Any  # of numpy or of torch, whichever the layers work on
NORM_EPSILON = 1e-5


class Layers[Sizes](Protocol):
    sizes: Sizes

    def dense(self, name: str, x: Array, width: int) -> Array:
        """A learned affine map from (rows, any) to (rows, width)."""

    def relu(self, x: Array) -> Array: ...

    def norm(self, x: Array) -> Array:
        """Each row scaled to a root mean square of 1."""

    def exp(self, x: Array) -> Array: ...

    def beside(self, xs: Sequence[Array]) -> Array:
        """The columns of all of them."""

    def take(self, x: Array, rows: Ints) -> Array: ...

    def total(self, x: Array, group: Ints) -> Array:
        """The sum of each group's rows."""

    def dot(self, x: Array, y: Array, axis: int) -> Array:
        """The sum of `x * y` along axis 1 or 2, where `y` has length 1 on the other of these."""


def mlp(net: Layers[Any], name: str, x: Array, hidden: int, width: int) -> Array:
    return net.dense(f"{name}/out", net.relu(net.dense(f"{name}/in", x, hidden)), width)


def pooled(net: Layers[Any], name: str, x: Array, group: Ints, heads: int) -> Array:
    """(groups, heads): attention by learned queries over each group's rows, at a cost in line with their number."""
    weight = net.exp(net.dense(f"{name}/score", x, heads).clip(-20, 20))
    return net.total(weight * net.dense(f"{name}/value", x, heads), group) / net.total(weight, group)


def shared(net: Layers[Any], name: str, x: Array, group: Ints, heads: int) -> Array:
    """(rows, heads): what each row takes from its group."""
    return net.take(pooled(net, name, x, group, heads), group)


class NumpyLayers[Sizes]:
    def __init__(self, sizes: Sizes, weights: dict[str, Floats]) -> None:
        self.sizes = sizes
        self.weights = {name: np.ascontiguousarray(x.T, np.float32) for name, x in weights.items()}

    def dense(self, name: str, x: Array, width: int) -> Array:
        y = x @ self.weights[f"{name}.weight"]
        y += self.weights[f"{name}.bias"]
        return y

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def norm(self, x: Array) -> Array:
        return x * ((np.vecdot(x, x) / x.shape[1] + NORM_EPSILON) ** -0.5)[:, None]

    def exp(self, x: Array) -> Array:
        return np.exp(x)

    def beside(self, xs: Sequence[Array]) -> Array:
        return np.concatenate(xs, 1)

    def take(self, x: Array, rows: Ints) -> Array:
        return x.take(rows, 0)

    def total(self, x: Array, group: Ints) -> Array:
        width = x.shape[1]
        places = (group * width)[:, None] + np.arange(width)
        return np.bincount(places.ravel(), x.ravel()).reshape(-1, width).astype(np.float32)

    def dot(self, x: Array, y: Array, axis: int) -> Array:
        return (x.swapaxes(axis, -1) @ y.swapaxes(axis, -1).mT)[..., 0]


def load_layers[Sizes](sizes: Callable[..., Sizes], path: Path) -> NumpyLayers[Sizes]:
    weights, saved_sizes = read_weights(path)
    return NumpyLayers(sizes(**saved_sizes), weights)
