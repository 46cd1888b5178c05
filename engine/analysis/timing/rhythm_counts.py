"""How usual a rhythm is in real tunes, as counted by `engine.training.rhythm`."""

from functools import cache
from typing import NamedTuple

import numpy as np

from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.time import Metre
from melograft.engine.weights import read_weights, weights_path

RHYTHM_PATH = weights_path("rhythm")
WEIGHTS = 4  # an onset is a bass note or not, and a chord or not


class Rhythm(NamedTuple):
    """Log chances, in one metre, for one hand or two."""

    first: Floats  # (place,)
    last: Floats  # (place,)
    gap: Floats  # (place before, place, gap index)
    weight: Floats  # (place, weight)


def gap_index(places_apart: Ints, bar: int) -> Ints:
    """A gap of more than two bars counts as whole bars shorter."""
    return np.minimum(places_apart - 1, bar + (places_apart - 1) % bar)


def weigh(chords: Ints, pitches: Ints) -> tuple[Ints, bool]:
    """Each onset's weight, and whether two hands play. `chords` numbers each note's onset."""
    sizes = np.bincount(chords)
    lowest = np.full(len(sizes), 127)
    np.minimum.at(lowest, chords, pitches)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(lowest, 2, constant_values=127), 5).min(1)
    two_hands = bool((sizes > 1).mean() > 0.12 and np.ptp(pitches) > 14)
    return two_hands * (2 * ((lowest == around) & (lowest < 58)) + (sizes > 2)), two_hands


def table_name(metre: Metre, two_hands: bool, table: str) -> str:
    return f"{metre}, {'two hands' if two_hands else 'one hand'}, {table}"


@cache
def counted_rhythm(metre: Metre, two_hands: bool) -> Rhythm:
    tables = read_weights(RHYTHM_PATH)[0]
    return Rhythm(*(tables[table_name(metre, two_hands, table)].astype(float) for table in Rhythm._fields))
