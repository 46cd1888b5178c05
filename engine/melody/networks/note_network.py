"""Which notes of a part are its tune: a convolution whose taps follow musical links instead of a grid."""

from melograft.engine.melody.features.note_features import NoteFeatures
from melograft.engine.melody.networks.layers import Array, Layers, mlp, shared

NOTE_MODEL = "melody_notes"
WIDTH, HIDDEN, TAP, HEADS = 64, 128, 32, 16


def score_notes(net: Layers, features: NoteFeatures) -> Array:
    """(notes,) log odds of being in the tune."""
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
    x = mlp(net, "measures", features.measures, HIDDEN, WIDTH)
    for block, (links, group) in enumerate(plan):
        own = net.norm(x)
        taps = net.take(net.dense(f"block{block}/tap", own, TAP), links).reshape(len(x), -1)
        context = shared(net, f"block{block}/group", own, group, HEADS)
        x = x + mlp(net, f"block{block}", net.beside([own, taps, context]), HIDDEN, WIDTH)
    return net.dense("score", net.norm(x), 1)[:, 0]
