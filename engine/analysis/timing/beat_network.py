"""The network that says of each onset where in a bar it sounds, and how long a beat is around it."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from melograft.engine.analysis.timing.places import METRES, beats_in
from melograft.engine.melody.networks.layers import Array, Layers, load_layers, mlp, shared
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.weights import weights_path

BEAT_MODEL = "beats"
# The network's answers are each metre's places in turn, and after each metre's one for "between places".
_ENDS = np.cumsum([6 * beats_in(metre) + 1 for metre in METRES]).tolist()
ANSWERS = {metre: slice(first, last) for metre, first, last in zip(METRES, [0, *_ENDS], _ENDS, strict=False)}
PLACES = _ENDS[-1]
LOG_PERIODS = np.linspace(np.log(0.25), np.log(1.8), 24)
_PASSAGE = 96  # onsets
_LINKS = np.array([-1, 1, -2, 2, -3, 3, -6, 6, -4, 4, -8, 8])


@dataclass(frozen=True)
class BeatSizes:
    width: int = 48
    hidden: int = 64
    tap: int = 16
    heads: int = 8


class OnsetFeatures(NamedTuple):
    measures: Floats
    neighbours: Ints
    passage: Ints

    @classmethod
    def of(cls, measures: Floats) -> OnsetFeatures:
        count = len(measures)
        row = np.arange(count)
        return cls(measures, (row[:, None] + _LINKS).clip(0, count - 1), row * max(count // _PASSAGE, 1) // count)


@cache
def beat_network() -> Layers[BeatSizes]:
    return load_layers(BeatSizes, weights_path(BEAT_MODEL))


def score_onsets(net: Layers[BeatSizes], features: OnsetFeatures) -> tuple[Array, Array]:
    """Logits of each onset's metre and place, (onsets, PLACES), and of its beat's length, (onsets, LOG_PERIODS)."""
    sizes = net.sizes
    x = net.dense("measures", features.measures, sizes.width)
    for block, first in enumerate((0, 0, 4, 8, 0)):
        own = net.norm(x)
        links = features.neighbours[:, first : first + 4]
        seen = [own, net.take(net.dense(f"block{block}/tap", own, sizes.tap), links).reshape(len(x), -1)]
        if block % 2:
            seen.append(shared(net, f"block{block}/passage", own, features.passage, sizes.heads))
        x = x + mlp(net, f"block{block}", net.beside(seen), sizes.hidden, sizes.width)
    x = net.norm(x)
    return net.dense("place", x, PLACES), net.dense("period", x, len(LOG_PERIODS))


def usual_places(net: Layers[BeatSizes]) -> Array:
    """Logits of the places for an onset of which nothing is known, (1, PLACES)."""
    return net.dense("usual", np.ones((1, 4), np.float32), PLACES)
