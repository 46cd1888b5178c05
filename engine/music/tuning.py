"""How far a note sounds from the key that was struck: by the channel's coarse tuning, and by a bend that is held."""

import numpy as np

from melograft.engine.music.controls import (
    BEND,
    BEND_RANGE,
    COARSE_TUNING,
    CONTROLLER,
    RESET_CONTROLLERS,
    Controls,
    in_force,
)
from melograft.engine.music.note_controls import NoteControls
from melograft.engine.music.notes import Floats, Ints, Notes

USUAL_BEND_RANGE, WIDEST_BEND_RANGE, WIDEST_TUNING = 2, 96, 24
# A bend counts if it rests on one semitone at most of these points of the note. Scoops, falls and vibrato do not.
_POINTS = np.array([0.25, 0.4, 0.55, 0.7, 0.85])
_IN_TUNE = 0.3  # semitones
_CENTRE = 64  # of a bend's high byte


def semitones_off(notes: Notes, controls: Controls, own: NoteControls, mpe_range: int) -> Ints:
    """For each note. Its pitch plays no part in this, so the step from key to sound can be undone exactly."""
    table = controls.table
    off = np.zeros(len(notes), np.int64)
    settings = controls.parameters()
    if tunings := [(at, x - 64) for at, number, x in settings if number == COARSE_TUNING and is_tuning(x)]:
        ticks, semitones = np.array(tunings).T
        off += in_force(ticks, semitones, notes.onset, 0)
    is_bend = table[:, 1] == BEND
    if not len(own) and not (table[is_bend, 3] != _CENTRE).any():
        return off

    ranges = [(at, x) for at, number, x in settings if number == BEND_RANGE and x <= WIDEST_BEND_RANGE]
    into = (notes.duration[:, None] * _POINTS).astype(np.int64)
    when = notes.onset[:, None] + into
    ticks, semitones = np.array(ranges, np.int64).reshape(-1, 2).T
    reach = in_force(ticks, semitones, when, USUAL_BEND_RANGE)
    moves = table[is_bend | (table[:, 1] == CONTROLLER) & (table[:, 2] == RESET_CONTROLLERS)]
    bent = in_force(moves[:, 0], wheel(moves) * (moves[:, 1] == BEND), when, 0) * reach
    if len(own):
        bent = bent + _own_wheel(own.of(notes.id), into) * (mpe_range or reach)
    if np.abs(bent).max(initial=0) < 1 - _IN_TUNE:
        return off
    nearest = np.rint(np.sort(bent)[:, len(_POINTS) // 2])
    rests = (np.abs(bent - nearest[:, None]) <= _IN_TUNE).sum(1) > len(_POINTS) // 2
    return np.asarray(off + nearest * rests, np.int64)


def is_tuning(value: int) -> bool:
    """Files put bend ranges there by mistake."""
    return abs(value - 64) <= WIDEST_TUNING


def wheel(bends: Ints) -> Floats:
    """From -1 to 1, for rows that end in a bend's two data bytes."""
    return np.asarray((bends[:, -1] * 128 + bends[:, -2]) / 8192 - 1)


def _own_wheel(rows: Ints, into: Ints) -> Floats:
    """Each note's own bend at those ticks after its onset."""
    bends = rows[rows[:, 2] == BEND]
    place = np.arange(len(into))[:, None]
    # Setting the notes far apart in time lets one search serve them all.
    apart = 2 * int(max(np.abs(bends[:, 1]).max(initial=0), into.max(initial=0))) + 1
    ticks, when = bends[:, 0] * apart + bends[:, 1], place * apart + into
    return np.asarray(in_force(ticks, wheel(bends), when, 0) * (in_force(ticks, bends[:, 0], when, -1) == place))
