"""Which notes of a part are its tune: a convolution whose taps follow musical links instead of a grid."""

from dataclasses import dataclass
from functools import cache

from melograft.engine.melody.features.note_features import NoteFeatures
from melograft.engine.melody.networks.layers import Array, Layers, load_layers, mlp, shared
from melograft.engine.weights import weights_path

NOTE_MODEL = "melody_notes"


@dataclass(frozen=True)
class NoteSizes:
    width: int = 64
    hidden: int = 128
    tap: int = 32
    heads: int = 16


@cache
def note_network() -> Layers[NoteSizes]:
    return load_layers(NoteSizes, weights_path(NOTE_MODEL))


def score_notes(net: Layers[NoteSizes], features: NoteFeatures) -> Array:
    """(notes,) log odds of being in the tune."""
    width, hidden, tap, heads = net.sizes.width, net.sizes.hidden, net.sizes.tap, net.sizes.heads
    plan = [
        (features.beside, features.strike),
        (features.voice, features.part),
        (features.top, features.strike),
        (features.near, features.figure),
        (features.same_pitch, features.passage),
        (features.far, features.part),
        (features.voice, features.figure),
        (features.voice, features.strike),
    ]
    x = mlp(net, "measures", features.measures, hidden, width)
    for block, (links, group) in enumerate(plan):
        own = net.norm(x)
        taps = net.take(net.dense(f"block{block}/tap", own, tap), links).reshape(len(x), -1)
        context = shared(net, f"block{block}/group", own, group, heads)
        x = x + mlp(net, f"block{block}", net.beside([own, taps, context]), hidden, width)
    return net.dense("score", net.norm(x), 1)[:, 0]
