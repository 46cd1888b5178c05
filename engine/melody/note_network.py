"""Which notes of a part are its tune: a convolution whose taps follow musical links instead of a grid."""

from melograft.engine.melody.layers import Array, Layers, mlp, shared
from melograft.engine.melody.note_features import NoteFeatures

NOTE_MODEL = "melody_notes"
WIDTH, HIDDEN, TAP, HEADS = 64, 128, 32, 16


def score_notes(net: Layers, heard: NoteFeatures) -> Array:
    """(notes,) log odds of being in the tune."""
    plan = [
        (heard.beside, heard.strike),
        (heard.voice, heard.part),
        (heard.top, heard.strike),
        (heard.near, heard.figure),
        (heard.same_pitch, heard.passage),
        (heard.far, heard.part),
        (heard.voice, heard.figure),
        (heard.voice, heard.strike),
    ]
    x = mlp(net, "measures", heard.measures, HIDDEN, WIDTH)
    for block, (links, group) in enumerate(plan):
        own = net.norm(x)
        taps = net.take(net.dense(f"block{block}/tap", own, TAP), links).reshape(len(x), -1)
        context = shared(net, f"block{block}/group", own, group, HEADS)
        x = x + mlp(net, f"block{block}", net.beside([own, taps, context]), HIDDEN, WIDTH)
    return net.dense("score", net.norm(x), 1)[:, 0]
