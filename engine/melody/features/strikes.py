"""The top note of each strike, measured against the one before it and against the other parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from melograft.engine.melody.features.cells import STEPS, Cells
from melograft.engine.melody.features.lines import changes, distinct
from melograft.engine.music.notes import Floats

Numbers = NDArray[Any]

_BREATH_REST, _BREATH_ROOM = 0.25, 0.55  # seconds: the least silence, and time from note to note, to breathe in


class Strikes:
    """Arrays have a row for each strike, except `cell_frame` (for each cell), `count` and `velocity` (each part)."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        quarter = cells.song.ticks_per_quarter
        onset, duration, self.pitch, velocity, _ = np.ascontiguousarray(cells.notes[cells.top].T)
        self.bpm = cells.song.timeline.bpm_at(int(onset.mean()))
        self.cell_frame = (np.bincount(cells.frame) > 0).cumsum()[cells.frame] - 1  # among those that are not silent
        self.part = cells.part[cells.strike_cell]
        self.count = np.bincount(self.part)
        self.opens = changes(self.part)

        nearest = (cells.strike_place + 0.5).astype(np.int64)
        self.step = self.cell_frame[cells.strike_cell] * STEPS + nearest % STEPS
        self.lateness = cells.strike_place - nearest
        self.length = duration / quarter
        self.room = np.full(len(onset), 8.0)  # quarters until the part's next strike
        self.room[:-1] = np.where(self.opens[1:], 8, np.maximum(onset[1:] - onset[:-1], 1) / quarter)
        self.seconds, self.room_seconds = self.length * (60 / self.bpm), self.room * (60 / self.bpm)
        self.rest_seconds = self.room_seconds - self.seconds
        self.breathes = (self.rest_seconds > _BREATH_REST) & (self.room_seconds > _BREATH_ROOM)

        self.size = np.bincount(cells.note_strike, distinct(cells.notes[:, 0], cells.notes[:, 2])).clip(1)
        self.interval = self.since_last(self.pitch)
        self.height = (self.pitch - self.part_mean(self.pitch)[self.part]) / 6
        self.velocity = self.part_mean(velocity)
        self.loudness = (velocity - velocity.mean()) / 24
        self.accent = (velocity - self.velocity[self.part]) / 24
        voiced = self.step * 12 + self.pitch % 12
        self.doubled = np.bincount(voiced)[voiced] > 1
        self.company = np.log(np.bincount(self.step)[self.step])

    def since_last(self, values: Numbers) -> Numbers:
        """0 for each part's first strike, so that nothing tells which part came before."""
        steps = np.zeros_like(values)
        steps[1:] = values[1:] - values[:-1]
        steps[self.opens] = 0
        return steps

    def part_mean(self, values: Numbers) -> Floats:
        return np.bincount(self.part, values) / self.count
