"""Which notes of a line sound sung, and not like an introduction, a solo or a fill: a convolution over its notes."""

from melograft.engine.melody.features.line_features import LineFeatures
from melograft.engine.melody.networks.layers import Array, Layers, mlp

LINE_MODEL = "melody_lines"
WIDTH, HIDDEN = 64, 64


def score_line(net: Layers, features: LineFeatures) -> Array:
    """(notes,) log odds that a syllable falls on each note, from the 32 notes on either side."""
    x = net.dense("measures", features.measures, WIDTH)
    for block, links in enumerate(
        (features.one, features.two, features.four, features.one, features.eight, features.sixteen)
    ):
        own = net.norm(x)
        x = x + mlp(net, f"block{block}", net.beside([own, net.take(own, links).reshape(len(x), -1)]), HIDDEN, WIDTH)
    return net.dense("score", net.norm(x), 1)[:, 0]
