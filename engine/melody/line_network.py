"""Which notes of a line sound sung, and not like an introduction, a solo or a fill: a convolution over its notes."""

from melograft.engine.melody.layers import Array, Layers, mlp
from melograft.engine.melody.line_features import LineFeatures

LINE_MODEL = "melody_lines"
WIDTH, HIDDEN = 64, 64


def score_line(net: Layers, heard: LineFeatures) -> Array:
    """(notes,) log odds that a syllable falls on each note, from the 32 notes on either side."""
    x = net.dense("measures", heard.measures, WIDTH)
    for block, links in enumerate((heard.one, heard.two, heard.four, heard.one, heard.eight, heard.sixteen)):
        own = net.norm(x)
        x = x + mlp(net, f"block{block}", net.beside([own, net.take(own, links).reshape(len(x), -1)]), HIDDEN, WIDTH)
    return net.dense("score", net.norm(x), 1)[:, 0]
