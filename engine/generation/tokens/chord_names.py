"""The chords that the network can name, one for each half bar. Name 0 is no chord."""

from functools import cache

import numpy as np

from melograft.engine.generation.tokens.bars import Bars, chord_code
from melograft.engine.music.chart import CHORD_STEPS
from melograft.engine.music.grid import STEPS
from melograft.engine.music.harmony import Chord
from melograft.engine.music.notes import Flags, Ints

_QUALITIES = (
    "maj",
    "min",
    "7",
    "maj7",
    "min7",
    "sus2",
    "sus4",
    "sus4(b7)",
    "maj6",
    "min6",
    "dim",
    "hdim7",
    "dim7",
    "aug",
)
_INVERSIONS = (("maj", 4), ("maj", 7), ("maj", 2), ("min", 3), ("min", 7), ("7", 4))
_SHAPES = (*((quality, 0) for quality in _QUALITIES), *_INVERSIONS)
NAMED_CHORDS = (None, *(Chord(root, *shape) for root in range(12) for shape in _SHAPES))
NAMED_CODES = np.array(list(map(chord_code, NAMED_CHORDS)))
SLOT_STEP = np.arange(0, STEPS, CHORD_STEPS)


def late_slots(bars: Bars) -> Flags:
    return np.asarray(bars["split"][..., None] <= SLOT_STEP)


def chord_names(bars: Bars) -> Ints:
    """The nearest name to the chord in the middle of each half: (..., 2)."""
    split, steps = bars["split"].astype(np.int64), bars["steps"].astype(np.int64)
    middles = np.stack([split - 1, split + steps - 1], -1) // (2 * CHORD_STEPS)
    codes = np.take_along_axis(bars["chords"], middles, -1)
    return np.array(list(map(_nearest, codes.ravel().tolist())), np.int64).reshape(codes.shape)


@cache
def _nearest(code: int) -> int:
    missing, extra = (np.bitwise_count(bits & 0xFFF) for bits in (code & ~NAMED_CODES, NAMED_CODES & ~code))
    # Of a ninth chord's tones, the ninth is the one to spare.
    ninth = 1 << ((code >> 12) + 2) % 12
    cost = missing + 2.0 * extra + 0.7 * (code >> 12 != NAMED_CODES >> 12) + 0.1 * (NAMED_CODES & ninth > 0)
    return 1 + int(cost[1:].argmin()) if code else 0
