"""Parts that go with one tune, and would fight another."""

import numpy as np

from melograft.engine.music.notes import Flags, Notes
from melograft.engine.music.sheet import Sheet

_CHORDAL = 2.5  # notes struck together, from which a part plays the chords even in the tune's rhythm


def doubling(notes: Notes, content: Sheet, in_harmony: bool = True) -> Flags:
    """Notes that double the old tune, or sing `in_harmony` with it, and so would fight a new one."""
    song = content.song
    onsets, of_note = np.unique(np.rint(notes.onset / (song.ticks_per_quarter / 12)), return_inverse=True)
    ticks, tune = onsets * song.ticks_per_quarter / 12, content.top_line
    near = song.ticks_per_quarter / 8
    if len(notes) > _CHORDAL * len(onsets):
        return np.zeros(len(notes), bool)
    match = np.minimum(np.searchsorted(tune.onset, ticks - near), len(tune) - 1)
    together = np.abs(tune.onset[match] - ticks) <= near
    bar = song.bar_at(ticks + near)
    shared, own, sung = (
        np.bincount(x, weights, song.bar_count)
        for x, weights in ((bar, together), (bar, None), (song.bar_of(tune), None))
    )
    both = (own > 0) & (sung > 0)
    follows = in_harmony and shared[both].sum() > 0.85 * np.maximum(own, sung)[both].sum()
    unison = np.bincount(
        bar[of_note], together[of_note] & ((notes.pitch - tune.pitch[match[of_note]]) % 12 == 0), len(own)
    )
    return np.asarray(
        (both & (follows | (sung >= 3) & (unison >= 0.9 * np.maximum(own, sung)) & (shared >= 0.9 * own)))[bar[of_note]]
    )
