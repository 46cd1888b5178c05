"""Each bar of a tune as vectors of length one, so that the likeness of two bars is a dot product."""

from typing import NamedTuple

import numpy as np

from melograft.engine.analysis.timing.feel import find_feel
from melograft.engine.music.notes import Floats, Ints, Notes
from melograft.engine.music.song import Song

MOST_SLOTS = 32


class Placed(NamedTuple):
    """The tune's notes on a grid of slots, which are sixteenths unless the bars are very long."""

    bar: Ints
    slot: Ints
    length: Ints
    pitch: Ints
    slots: int
    bars: int

    def vectors(self, values: Ints, count: int) -> Floats:
        """For each bar, which of `count` values each of its slots starts with."""
        struck = np.zeros((self.bars, self.slots, count), np.float32)
        struck[self.bar, self.slot, values % count] = 1
        return unit_rows(struck)

    def rhythms(self) -> Floats:
        return self.vectors(self.slot, 1)

    def notes(self) -> Floats:
        return self.vectors(self.pitch, 24)

    def shapes(self) -> Floats:
        """Rhythm and scale steps from note to note, which a sequence shares with its source."""
        steps = np.rint(np.diff(self.pitch, prepend=0) * 7 / 12).astype(int).clip(-8, 8)
        return self.vectors(np.where(np.diff(self.bar, prepend=-1) > 0, 9, steps), 18)

    def lines(self) -> Floats:
        """The pitch class in the air at each slot, which survives ornaments and other words."""
        held = np.zeros((self.bars, self.slots, 12), np.float32)
        for later in range(self.slots):
            lasting = (later < np.maximum(self.length, 2)) & (self.slot + later < self.slots)
            held[self.bar[lasting], self.slot[lasting] + later, self.pitch[lasting] % 12] = 1
        return unit_rows(held)


def placed(song: Song, tune: Notes) -> Placed:
    line = tune.as_line()
    onsets = np.rint(find_feel(song, line).straight(line.onset)).astype(np.int64)
    longest = int(np.diff(song.bar_lines).max())
    step = max(song.ticks_per_quarter // 4, -(-longest // MOST_SLOTS))
    bar = song.bar_at(onsets + step // 2)
    slots = -(-longest // step)
    slot = ((onsets - song.bar_lines[bar] + step // 2) // step).clip(0, slots - 1)
    return Placed(bar, slot, (line.duration + step // 2) // step, line.pitch, slots, song.bar_count)


def unit_rows(values: Floats) -> Floats:
    """Flattened and scaled to length one; an empty row stays empty, and so is like no other."""
    rows = values.reshape(len(values), -1)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.maximum(lengths, 1e-6)[:, None])
