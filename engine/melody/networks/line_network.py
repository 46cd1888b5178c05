"""Which notes of a line sound sung, and not like an introduction, a solo or a fill: a convolution over its notes."""

from dataclasses import dataclass
from functools import cache

from melograft.engine.melody.features.line_features import LineFeatures
from melograft.engine.melody.networks.layers import Array, Layers, load_layers, mlp
from melograft.engine.weights import weights_path

LINE_MODEL = "melody_lines"


@dataclass(frozen=True)
class LineSizes:
    width: int = 64
    hidden: int = 64


@cache
def line_network() -> Layers[LineSizes]:
    return load_layers(LineSizes, weights_path(LINE_MODEL))


def score_line(net: Layers[LineSizes], features: LineFeatures) -> Array:
    """(notes,) log odds that a syllable falls on each note, from the 32 notes on either side."""
    width, hidden = net.sizes.width, net.sizes.hidden
    x = net.dense("measures", features.measures, width)
    plan = (features.one, features.two, features.four, features.one, features.eight, features.sixteen)
    for block, links in enumerate(plan):
        own = net.norm(x)
        x = x + mlp(net, f"block{block}", net.beside([own, net.take(own, links).reshape(len(x), -1)]), hidden, width)
    return net.dense("score", net.norm(x), 1)[:, 0]
