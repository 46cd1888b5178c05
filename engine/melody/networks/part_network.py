"""Which part has the tune, in the song and in each bar.

After Ma, Liu, Zhang and Wang, "Robust melody track identification in symbolic music" (ISMIR 2022): a CNN over bar-long
frames, then sparse attention over time. The paper stacks 16 channels into one image; here every part goes through the
same weights and parts attend to each other, so their order and number do not matter.

Both kinds of score are logits against a fixed 0 for "no tune here".
"""

from dataclasses import dataclass
from functools import cache

from melograft.engine.melody.features.part_features import PartFeatures
from melograft.engine.melody.networks.layers import Array, Layers, load_layers, mlp, pooled, shared
from melograft.engine.weights import weights_path

PART_MODEL = "melody"


@dataclass(frozen=True)
class PartSizes:
    width: int = 64
    hidden: int = 96
    heads: int = 16
    blocks: int = 3


@cache
def part_network() -> Layers[PartSizes]:
    return load_layers(PartSizes, weights_path(PART_MODEL))


def score_parts(net: Layers[PartSizes], features: PartFeatures) -> tuple[Array, Array]:
    """Scores for the parts, (parts,), and for the cells, (cells,)."""
    width, heads, blocks = net.sizes.width, net.sizes.heads, net.sizes.blocks
    parts = mlp(net, "statistics", features.part_statistics, 2 * width, width)
    x = _frame_cnn(net, features) + net.take(parts, features.part)  # (cells, width)
    for block in range(blocks):
        x = x + _block(net, f"block{block}", net.norm(x), features)
    x = net.norm(x)

    parts = parts + net.dense("summary", pooled(net, "cells", x, features.part, 2 * heads), width)
    for block in range(2):
        own = net.norm(parts)
        rivals = shared(net, f"rivals{block}", own, features.song, width)
        parts = parts + mlp(net, f"parts{block}", net.beside([own, rivals]), 2 * width, width)
    parts = net.norm(parts)
    in_song = net.take(net.dense("in_song", parts, heads), features.part)
    return net.dense("part_score", parts, 1)[:, 0], mlp(net, "cell_score", net.beside([x, in_song]), 32, 1)[:, 0]


def _frame_cnn(net: Layers[PartSizes], features: PartFeatures) -> Array:
    """Two convolutions with a stride of their own length: four steps into a beat, then four beats into a frame."""
    width, hidden = net.sizes.width, net.sizes.hidden
    cells = len(features.rolls)
    beats = net.relu(net.dense("beats", features.rolls.reshape(4 * cells, -1), 32))
    return mlp(net, "frames", net.beside([beats.reshape(cells, -1), features.cell_statistics]), hidden, width)


def _block(net: Layers[PartSizes], name: str, x: Array, features: PartFeatures) -> Array:
    width, hidden, heads = net.sizes.width, net.sizes.hidden, net.sizes.heads
    contexts = [
        x,
        shared(net, f"{name}/across_parts", x, features.frame, heads),
        shared(net, f"{name}/time/figure", x, features.figure, heads // 2),
        shared(net, f"{name}/time/global", x, features.part, heads),
        _window_and_random(net, f"{name}/time/sparse", x, features),
    ]
    return mlp(net, name, net.beside(contexts), hidden, width)


def _window_and_random(net: Layers[PartSizes], name: str, x: Array, features: PartFeatures) -> Array:
    """The paper's equation 3 over each cell's few links, with a bias that tells the links apart."""
    heads = net.sizes.heads
    query = net.dense(f"{name}/query", x, heads)[:, None]
    keys = net.take(net.dense(f"{name}/key", x, heads), features.links)  # (cells, links, heads)
    values = net.take(net.dense(f"{name}/value", x, 2 * heads), features.links)
    scores = net.dot(keys, query, 2) / heads**0.5 + net.dense(f"{name}/place", x, features.links.shape[1])
    weight = net.exp(scores.clip(-20, 20))
    return net.dot(values, weight[:, :, None], 1) / weight.sum(1)[:, None]
