"""Cutting music at bar lines and laying it along other bars, also in another metre or feel."""

from typing import NamedTuple

import numpy as np

from melograft.engine.music.notes import Ints


class Passage(NamedTuple):
    """Ticks of a part, and how much later they are played."""

    start: int
    end: int
    offset: int


def passages_of(bars: Ints, source_lines: Ints, lines: Ints, beat: int) -> list[Passage]:
    """For each bar between `lines`, the source's bar of that number; a negative one is silent."""
    passages: list[Passage] = []
    for index, bar in enumerate(bars.tolist()):
        tick, stop = lines[index : index + 2].tolist()
        first, last = source_lines[[bar, bar + 1]].tolist()
        for start, end in _fitted(first, last, stop - tick, beat, index) if bar >= 0 else ():
            if passages and passages[-1][1:] == (start, tick - start):
                passages[-1] = passages[-1]._replace(end=end)
            else:
                passages.append(Passage(start, end, tick - start))
            tick += end - start
    return passages


def laid(table: Ints, passages: list[Passage], early: int, held: int) -> tuple[Ints, Ints]:
    """Rows that start with an onset and a duration, in order of onset, as those passages play them; and whose they are.

    What sounds for longer than `held` after a join is struck again there, or pads and basses would drop out.
    """
    onsets, ends = table[:, 0], table[:, 0] + table[:, 1]
    starts, stops, offsets = np.array(passages, np.int64).reshape(-1, 3).T
    firsts = np.searchsorted(np.maximum.accumulate(ends), starts - early, "right")
    counts = np.maximum(np.searchsorted(onsets, stops - early) - firsts, 0)
    passage = np.repeat(np.arange(len(counts)), counts)
    rows = np.arange(len(passage)) + (firsts - np.cumsum(counts) + counts)[passage]
    start, stop, onset, end = starts[passage], stops[passage], onsets[rows], ends[rows]
    carried = onset < start - early
    # A chord that is pushed ahead of the bar line belongs to the bar that is no longer next.
    pushed = (stop - onset <= held + early) & (end - stop > held)
    played = table[rows]
    played[:, 0] = np.maximum(np.where(carried, start, onset) + offsets[passage], 0)
    played[:, 1] = np.maximum(np.minimum(end, stop) + offsets[passage] - played[:, 0], 1)
    kept = np.where(carried, end > start + held, ~pushed)
    return played[kept], rows[kept]


def swung(ticks: Ints, lines: Ints, beat: int, old: float, new: float) -> Ints:
    """The off-beat moves from one share of the beat to another."""
    phase = (ticks - lines[np.searchsorted(lines[1:-1], ticks, "right")]) / beat % 1
    moves = (np.interp(phase, (0, old, 1), (0, new, 1)) - phase) * beat
    return np.asarray(ticks + moves.round(), np.int64)


def _fitted(start: int, end: int, ticks: int, beat: int, index: int) -> list[tuple[int, int]]:
    """The pieces of a bar that fill one of that many ticks."""
    length = end - start
    if length % ticks == 0:  # short bars take its halves in turn
        start += index % (length // ticks) * ticks
        return [(start, start + ticks)]
    if length - ticks == beat < ticks:  # the last beat leads on, so the one before it goes
        return [(start, end - 2 * beat), (end - beat, end)]
    whole, rest = divmod(ticks, length)
    return [(start, end)] * whole + [(end - rest, end) if whole else (start, start + rest)] * (rest > 0)
