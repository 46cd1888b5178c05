"""Chords bar by bar: one for each half beat, in the form that can travel with a bar or be laid over another metre."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from melograft.engine.music.grid import BEAT, Grid
from melograft.engine.music.harmony import Chord, ChordSpan, Harmony, Key
from melograft.engine.music.notes import Ints
from melograft.engine.music.take import Progression

BarChords = tuple[Chord | None, ...]
CHORD_STEPS = BEAT // 2


def chart_of(harmony: Harmony, grid: Grid) -> Progression:
    starts = [span.start for span in harmony.chords]

    def at(tick: float) -> Chord | None:
        span = harmony.chords[index - 1] if (index := bisect_right(starts, tick)) else None
        return span.chord if span and tick < span.end else None

    bars = zip(grid.lines.tolist(), np.diff(grid.lines).tolist(), map(_slots, grid.steps.tolist()), strict=False)
    return tuple(tuple(at(start + ticks * (i + 0.5) / slots) for i in range(slots)) for start, ticks, slots in bars)


def stretches[Value](values: Iterable[Value]) -> Iterator[tuple[Value, range]]:
    """Each run of equal values, and where it lies."""
    start = 0
    for value, run in groupby(values):
        stop = start + len(list(run))
        yield value, range(start, stop)
        start = stop


def chord_spans(chart: Sequence[BarChords], lines: Ints) -> tuple[ChordSpan, ...]:
    """A chord that lasts over a bar line is struck again there."""
    spans = []
    for chords, start, end in zip(chart, lines.tolist(), lines[1:].tolist(), strict=False):
        for chord, slots in stretches(chords):
            first, last = (start + (end - start) * slot // len(chords) for slot in (slots.start, slots.stop))
            if chord and last > 0:
                spans.append(ChordSpan(max(first, 0), last, chord))
    return tuple(spans)


def fitted(chords: BarChords, steps: int) -> BarChords:
    """Any number of chords over a bar of that many steps, changing on beats where they can."""
    slots = _slots(steps)
    if len(chords) == slots:
        return chords
    chords = chords[:: math.gcd(*(len(slots) for _, slots in stretches(chords)))]
    per_beat = BEAT // CHORD_STEPS
    grain = per_beat if len(chords) * per_beat <= slots else 1
    return tuple(chords[slot // grain * grain * len(chords) // slots] for slot in range(slots))


def cycled(progression: Progression, bars: int, start: int) -> Progression:
    """Typed chords over that many bars, from the bar `start`. An intro gets those that lead round to the first."""
    return tuple(progression[(bar - start) % len(progression)] for bar in range(bars))


def transposed(chords: BarChords, semitones: int) -> BarChords:
    return tuple(chord and chord.transposed(semitones) for chord in chords) if semitones % 12 else chords


def triad(key: Key, degree: int) -> Chord:
    root, third, fifth = (key.scale[(degree + step) % 7] for step in (0, 2, 4))
    return Chord(root, "maj" if (third - root) % 12 == 4 else "min" if (fifth - root) % 12 == 7 else "dim")


def _slots(steps: int) -> int:
    return -(-steps // CHORD_STEPS)
