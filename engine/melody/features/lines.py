"""Strikes and lines. A strike is the notes of one part that start together, as a hand would play them."""

import numpy as np

from melograft.engine.music.notes import Flags, Floats, Ints, Notes

# A line may have this share of double stops and ringing notes, as one played on a keyboard does.
_MOST_CROWDED = 0.1


def changes(values: Ints | Floats) -> Flags:
    """Where each run of equal values starts."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def count_alike(keys: Ints | Floats) -> Ints:
    """How many rows have each row's key."""
    _, group, count = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(count[group])


def strides(count: int, size: int) -> Ints:
    """(count, 2): the rows that far before and after each, or else the first and the last."""
    return (np.arange(count)[:, None] + (-size, size)).clip(0, count - 1)


def strike_starts(onset: Ints, duration: Ints, ticks_per_quarter: int) -> Flags:
    """Which notes open a strike. A grace note is over too soon to be part of the next one's."""
    gap = onset[1:] - onset[:-1]
    starts = np.ones(len(onset), bool)
    starts[1:] = (gap > ticks_per_quarter // 12) | (2 * gap >= duration[:-1])
    return starts


def distinct(onset: Ints, pitch: Ints) -> Flags:
    """All but the copies that a part gets when it is pasted over itself."""
    return changes(onset * 128 + pitch)


def best_of_strikes(starts: Flags, merit: Ints) -> Ints:
    """The row of the note with the most merit in each strike."""
    return np.maximum.reduceat(merit * len(merit) + np.arange(len(merit)), np.flatnonzero(starts)) % len(merit)


def top_line(notes: Notes, ticks_per_quarter: int) -> Notes:
    """The highest note of each strike, as it was played."""
    kept = np.zeros(len(notes), bool)
    kept[best_of_strikes(strike_starts(notes.onset, notes.duration, ticks_per_quarter), notes.pitch)] = True
    return notes[kept]


def is_single_line(notes: Notes, ticks_per_quarter: int) -> bool:
    """Legato overlaps are allowed; chords, and notes that ring on under the next two, must be rare."""
    notes = notes[distinct(notes.onset, notes.pitch)]
    crowded = ~strike_starts(notes.onset, notes.duration, ticks_per_quarter)
    crowded[2:] |= notes.end[:-2] > notes.onset[2:] + ticks_per_quarter // 4
    return bool(crowded.sum() <= _MOST_CROWDED * len(notes))


def notes_per_strike(notes: Notes, ticks_per_quarter: int) -> float:
    return len(notes) / int(strike_starts(notes.onset, notes.duration, ticks_per_quarter).sum())


def doubling_share(notes: Notes, tune: Notes, ticks_per_quarter: int) -> float:
    """How much of the tune these notes play too, in any octave."""
    theirs, its = (np.rint(x.onset * 4 / ticks_per_quarter).astype(int) * 12 + x.pitch % 12 for x in (notes, tune))
    return float(np.isin(its, theirs).mean())
