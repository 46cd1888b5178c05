"""The tune inside a part that also accompanies it: a piano or guitar part, or a channel that instruments share."""

import numpy as np

from melograft.engine.melody.features.lines import best_of_strikes, changes, strike_starts
from melograft.engine.melody.features.note_features import note_features
from melograft.engine.melody.networks.note_network import note_network, score_notes
from melograft.engine.melody.odds import chance_of
from melograft.engine.music.notes import Flags, Floats, Ints, Notes

_MOST_AT_ONCE = 8_000  # notes; longer parts are scored in pieces, which keeps memory flat


def inner_line(notes: Notes, ticks_per_quarter: int) -> Flags:
    """Which notes are the tune. At most one of each strike is, and none where the part only accompanies."""
    odds = np.empty(len(notes))
    for rows in np.array_split(np.arange(len(notes)), len(notes) // _MOST_AT_ONCE + 1):
        features, order = note_features(notes[rows[0] : rows[-1] + 1], ticks_per_quarter)
        odds[rows[order]] = score_notes(note_network(), features)
    kept = np.zeros(len(notes), bool)
    kept[best_line(odds, strike_starts(notes.onset, notes.duration, ticks_per_quarter).cumsum())] = True
    return kept


def best_line(odds: Floats, strike: Ints) -> Ints:
    """The row of the likeliest note in each strike that more likely than not holds a note of the tune."""
    starts = changes(strike)
    chance = np.add.reduceat(chance_of(odds), np.flatnonzero(starts))
    return best_of_strikes(starts, odds.argsort().argsort())[chance > 0.5]
