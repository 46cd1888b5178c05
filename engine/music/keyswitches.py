"""Keyswitches: keys that choose a sample library's articulation. They are held among a part's controls."""

import numpy as np

from melograft.engine.music.controls import KEYSWITCH, KEYSWITCH_UP, Controls
from melograft.engine.music.notes import Ints, Notes

_TAP = 10  # ticks


def as_controls(switches: Notes) -> Controls:
    ups = np.column_stack(np.broadcast_arrays(switches.end, KEYSWITCH_UP, switches.pitch, 0))
    downs = np.column_stack(np.broadcast_arrays(switches.onset, KEYSWITCH, switches.pitch, switches.velocity))
    return Controls(np.concatenate([ups, downs]))


def apart(controls: Controls) -> tuple[Notes, Controls]:
    """The keyswitches as notes, and the other controls. One whose release was cut away becomes a tap."""
    is_switch = controls.table[:, 1] <= KEYSWITCH
    if not is_switch.any():
        return Notes(), controls
    rows = controls.table[is_switch]
    tick, kind, key, velocity = rows[np.argsort(rows[:, 2], kind="stable")].T
    room = np.where(np.diff(key, append=-1) == 0, np.diff(tick, append=0), -1)
    released = (room > 0) & (np.roll(kind, -1) == KEYSWITCH_UP)
    duration = np.where(released | (room > 0) & (room < _TAP), room, _TAP)
    table = np.column_stack([tick, duration, key, np.maximum(velocity, 1), np.zeros_like(tick)])
    return Notes(table[kind == KEYSWITCH]), Controls(controls.table[~is_switch])


def following(controls: Controls, before: Notes, after: Notes) -> Controls:
    """The controls for notes that have been moved or erased, so that each is still played in its own articulation."""
    switches, others = apart(controls)
    if not len(switches):
        return controls
    ticks = np.unique(switches.onset)
    press = np.searchsorted(ticks, before.onset, "right") - 1
    pressed_for = dict(zip(before.id.tolist(), press.tolist(), strict=True))
    # Each press is timed from the first note that it serves.
    served, firsts = np.unique(press, return_index=True)
    first_onset = dict(zip(served.tolist(), before.onset[firsts].tolist(), strict=True))
    kept: list[Ints] = [switches[~np.isin(switches.onset, ticks[served[served >= 0]])].table]
    current, free_from = -1, 0
    for note in after:
        if (wanted := pressed_for.get(note.id, current)) not in (current, -1):
            keys = switches[switches.onset == ticks[wanted]]
            tick = min(max(note.onset - (first_onset[wanted] - int(ticks[wanted])), free_from), note.onset)
            kept.append(keys.replaced(onset=tick).table)
            current = wanted
        free_from = note.onset + 1
    return Controls.joined([others, as_controls(Notes(np.concatenate(kept)))])
