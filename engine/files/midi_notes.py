"""Note-ons and note-offs to notes."""

import numpy as np

from melograft.engine.errors import UnreadableMidi
from melograft.engine.files.midi_events import NOTE_ON, Events
from melograft.engine.music.notes import Ints

MOST_NOTES = 500_000


def paired_notes(events: Events, voice: Ints) -> tuple[Ints, Ints, int]:
    """Each note's voice, the notes' table sorted by voice, and how many had no note-off.

    Among notes of one pitch the first on takes the first off, once spare offs and hanging ons are set aside.
    """
    rows = np.flatnonzero(events.status < 0xA0)
    key = voice[rows] * 128 + events.first[rows]
    order = key.astype(np.min_scalar_type(key.max(initial=0))).argsort(kind="stable")  # 16 bits get a radix sort
    rows, key = rows[order], key[order]
    tick = events.tick[rows]
    on = (events.status[rows] >= NOTE_ON) & (events.second[rows] > 0)
    if not 0 < on.sum() <= MOST_NOTES:
        raise UnreadableMidi(f"it has more than {MOST_NOTES:,} notes" if on.any() else "it has no notes")

    # Each key's running count is set far from its neighbours', so that one running minimum serves them all.
    fresh = np.diff(key, prepend=-1) != 0
    apart = np.cumsum(fresh) * 2 * (len(rows) + 1)
    held = np.cumsum(np.where(on, 1, -1))
    before = held - np.where(on, 1, -1)
    spare = ~on & (held - apart < np.minimum.accumulate(before - apart))
    hanging = on & (held + apart <= np.minimum.accumulate((held + apart)[::-1])[::-1])

    ends = np.zeros_like(tick)
    ends[on & ~hanging] = tick[~on & ~spare]
    if hanging.any():
        track_ends = np.zeros(events.track.max() + 1, np.int64)
        np.maximum.at(track_ends, events.track[rows], tick)
        last_chance = np.maximum(track_ends[events.track[rows]], tick + events.division)
        ends[hanging] = np.where(np.append(fresh[1:], True), last_chance, np.append(tick[1:], 0))[hanging]
    duration = np.where(ends > tick, ends - tick, events.division // 24)[on]
    rows = rows[on]
    table = np.column_stack([tick[on], duration, events.first[rows], events.second[rows], np.arange(len(rows))])
    return voice[rows], table, int(hanging.sum())
