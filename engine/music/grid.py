"""Bars counted in steps. A step is a twelfth of a beat, so sixteenths and triplets are both whole."""

from dataclasses import dataclass

import numpy as np

from melograft.engine.music.notes import Flags, Floats, Ints
from melograft.engine.music.song import Song

BEAT, STEPS = 12, 96  # a bar of more than eight beats has longer steps


@dataclass(frozen=True)
class Grid:
    """Each array has an entry for each bar, and `lines` one more."""

    lines: Ints  # a short pickup bar is made whole, so the first may be negative
    step_ticks: Floats
    steps: Ints
    split: Ints  # where the second half starts: beats divide as 2+2, 2+1 and 3+2
    compound: Flags

    @classmethod
    def of(cls, song: Song) -> Grid:
        lines = song.bar_lines.copy()
        if len(lines) > 2 and lines[1] < lines[2] - lines[1]:
            lines[0] = 2 * lines[1] - lines[2]
        starts, lengths = np.where(lines[:-1] < 0, lines[1], lines[:-1]), np.diff(lines)
        changes = song.timeline.metres
        metre = np.searchsorted([change.tick for change in changes], starts, "right") - 1
        beat = np.array([change.metre.beat_ticks(song.ticks_per_quarter) for change in changes])[metre]
        overrun = np.maximum(lengths / beat * BEAT / STEPS, 1)
        step_ticks = beat / BEAT * 2 ** np.ceil(np.log2(overrun))
        steps = np.ceil(lengths / step_ticks)
        split = np.where(steps > BEAT, np.ceil(steps / BEAT / 2) * BEAT, np.ceil(steps / 2))
        compound = np.array([change.metre.compound for change in changes])[metre]
        return cls(lines, step_ticks, steps.astype(np.int64), split.astype(np.int64), compound)

    def laid_out(self, bars: Ints) -> Grid:
        """Those bars, one after another."""
        lines = np.append(0, np.diff(self.lines)[bars].cumsum())
        return Grid(lines, self.step_ticks[bars], self.steps[bars], self.split[bars], self.compound[bars])
