"""The places in a bar where a note may be written: six a beat."""

import numpy as np

from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.time import Metre

METRES = {Metre(4, 4): 0.85, Metre(3, 4): 0.09, Metre(6, 8): 0.06}  # and how often each is expected
_TWELFTHS = {False: np.array((0, 3, 4, 6, 8, 9)), True: np.array((0, 2, 4, 6, 8, 10))}


def beats_in(metre: Metre) -> int:
    return metre.bar_ticks(24) // metre.beat_ticks(24)


def beats_at(places: Ints, metre: Metre) -> Floats:
    """In a simple metre the places are the sixteenths and triplets; in a compound one, the sixteenths."""
    return np.asarray(places // 6 + _TWELFTHS[metre.compound][places % 6] / 12)


def nearest_places(beats: Floats, metre: Metre) -> tuple[Ints, Floats]:
    """The nearest place to each of these times, and how many beats it is off."""
    near = 6 * beats.astype(np.int64)[:, None] + np.arange(7)
    places = near[np.arange(len(near)), np.abs(beats_at(near, metre) - beats[:, None]).argmin(1)]
    return places, beats - beats_at(places, metre)
