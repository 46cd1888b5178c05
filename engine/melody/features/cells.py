"""A song cut into cells: one for each frame (as a rule, a bar) in which a pitched part starts a note.

Silence gets no cell, so everything built on cells grows with the number of notes and not with parts times bars.
"""

from dataclasses import dataclass

import numpy as np

from melograft.engine.melody.features.lines import best_of_strikes, changes, strike_starts
from melograft.engine.music.notes import Floats, Ints
from melograft.engine.music.song import Song

STEPS = 16  # in a frame


@dataclass(frozen=True)
class Cells:
    """Notes, strikes and cells all run through the parts in order, and through each part in time."""

    song: Song
    parts: list[int]  # the song's pitched parts that have notes; `part` counts among these
    lines: Ints  # where the frames start, then where the last one ends

    notes: Ints  # (notes, 5) as in `Notes.table`
    note_strike: Ints

    top: Ints  # (strikes,) the row of the highest note
    strike_place: Floats  # in steps from the song's start, not rounded
    strike_cell: Ints

    first_strike: Ints  # (cells,)
    part: Ints
    frame: Ints

    @property
    def note_cell(self) -> Ints:
        return self.strike_cell[self.note_strike]


def pitched_parts(song: Song) -> list[int]:
    return [index for index, part in enumerate(song.parts) if len(part.notes) and not part.drums]


def cut_into_cells(song: Song) -> Cells:
    """The song must have a pitched note."""
    parts = pitched_parts(song)
    notes = np.concatenate([song.parts[index].notes.table for index in parts])
    note_part = np.repeat(np.arange(len(parts)), [len(song.parts[index].notes) for index in parts])
    onset, duration, pitch = notes.T[:3]
    starts = strike_starts(onset, duration, song.ticks_per_quarter) | changes(note_part)
    lines = _frame_lines(song)
    place = steps_at(onset[starts], lines)
    part, frame = note_part[starts], frames_at(place)
    opens = changes(part * len(lines) + frame)
    first = np.flatnonzero(opens)
    top = best_of_strikes(starts, pitch)
    return Cells(
        song, parts, lines, notes, starts.cumsum() - 1, top, place, opens.cumsum() - 1, first, part[first], frame[first]
    )


def steps_at(tick: Ints, lines: Ints) -> Floats:
    return np.interp(tick, lines, np.arange(len(lines)) * STEPS)


def frames_at(place: Floats) -> Ints:
    """A note played a hair early belongs to the frame that it anticipates."""
    return (place + 0.5).astype(np.int64) // STEPS


def _frame_lines(song: Song) -> Ints:
    """Bars, unless the metre makes them too short or too long to serve as bars, as 1/4 does."""
    quarter = song.ticks_per_quarter
    if 2.5 * quarter <= song.metre.bar_ticks(quarter) <= 6 * quarter:
        return song.bar_lines
    return np.arange(0, song.end + 4 * quarter, 4 * quarter)
