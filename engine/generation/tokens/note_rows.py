"""Bars as the network takes them: a row for each note, with its step, pitch and length. Spare rows are all 0."""

import numpy as np

from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.music.notes import Ints


def note_rows(bars: Bars, most: int | None = None) -> Ints:
    """(..., notes, 3), with room for `most` notes, or else for those of the busiest bar."""
    flat = bars.ravel()
    bar, step = np.nonzero(flat["pitch"])
    row = np.arange(len(bar)) - np.searchsorted(bar, bar)
    rows = np.zeros((len(flat), max(int(row.max(initial=0)) + 1, most or 0), 3), np.int64)
    rows[bar, row] = np.column_stack([step, flat["pitch"][bar, step], flat["length"][bar, step]])
    return rows[:, :most].reshape(*bars.shape, -1, 3)


def with_rows(bars: Bars, rows: Ints) -> Bars:
    """These bars with those notes in place of their own."""
    written = bars.copy()
    written["pitch"] = written["length"] = 0
    *bar, _ = sung = np.nonzero(rows[..., 1])
    step, pitch, length = rows[sung].T
    written["pitch"][*bar, step], written["length"][*bar, step] = pitch, length
    return written
