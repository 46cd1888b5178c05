"""The bars of a written page. Written time is in positions: 48 to a quarter note, so all usual values are whole."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from melograft.engine.music.notes import Floats
from melograft.engine.music.song import Song
from melograft.engine.music.time import Metre

QUARTER, WHOLE, SHORTEST = 48, 192, 3


@dataclass(frozen=True)
class Barring:
    """Every bar is full. A short first bar is the end of a full one."""

    metres: list[Metre]
    lines: list[int]  # positions; one more than there are bars
    ticks: list[int]  # of those lines, so the first may be negative

    @classmethod
    def of(cls, song: Song) -> Barring:
        ticks, changes = song.bar_lines.tolist(), song.timeline.metres
        in_force = np.searchsorted([change.tick for change in changes], ticks[:-1], "right") - 1
        metres = [changes[index].metre for index in in_force]
        if len(ticks) > 2 and ticks[1] < ticks[2] - ticks[1]:
            ticks[0], metres[0] = 2 * ticks[1] - ticks[2], metres[1]
        lengths = ((end - start) * QUARTER / song.ticks_per_quarter for start, end in pairwise(ticks))
        metres = list(map(_lasting, lengths, metres, strict=True))
        return cls(metres, [0, *np.cumsum([metre.bar_ticks(QUARTER) for metre in metres]).tolist()], ticks)

    def position(self, ticks: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(ticks, float), self.ticks, self.lines))

    def tick(self, positions: ArrayLike) -> list[int]:
        return list(np.rint(np.interp(np.asarray(positions, float), self.lines, self.ticks)).astype(int).tolist())


def _lasting(length: float, metre: Metre) -> Metre:
    """A bar that a change of metre cut short gets a signature of its own."""
    unit = WHOLE // metre.denominator
    if round(length) == metre.numerator * unit:
        return metre
    written = max(round(length / 6), 1) * 6
    unit = math.gcd(written, unit)
    return Metre(written // unit, WHOLE // unit)
