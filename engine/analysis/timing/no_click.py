"""Songs that were played with no click, and saved against a tempo that means nothing."""

import numpy as np

from melograft.engine.analysis.timing.beats import Beats, find_beats
from melograft.engine.analysis.timing.onsets import Playing
from melograft.engine.analysis.timing.places import beats_in
from melograft.engine.music.retiming import retimed
from melograft.engine.music.song import Song

FEWEST_ONSETS = 24
_NO_FIT, _GOOD_FIT = 0.15, 0.45
_DIVISIONS = np.array([1, 2, 3, 4, 6, 8])  # of a quarter
_CHANCE = np.array([0, 0, 0.1, 0, 0.25, 0.25])  # a player at another tempo often falls in with the rarer ones
_STRETCHES, _MOST_NOTES = 7, 700
_RESOLUTION = 480
_NO_TIME = 0.05  # seconds; too little to hold a beat


def grid_fit(song: Song) -> float:
    """How well most of the song keeps to some division of its quarters: 1 if exactly, and near 0 if not at all.

    Free playing falls into step with any grid now and then, so the middle one of several stretches decides.
    """
    onsets = np.sort(np.concatenate([part.notes.onset for part in song.parts]))
    onsets = onsets[:: 1 + len(onsets) // _MOST_NOTES]
    quarters = (onsets - song.bar_lines[song.bar_at(onsets)]) / song.ticks_per_quarter
    phases = np.exp(2j * np.pi * quarters[:, None] * _DIVISIONS)
    lag = np.exp(-1j * np.angle(phases.sum(0)))
    fits = [(stretch.mean(0) * lag).real for stretch in np.array_split(phases, _STRETCHES)]
    return float(np.max((np.median(fits, 0) - _CHANCE) / (1 - _CHANCE)))


def with_its_own_beats(song: Song) -> Song | None:
    """The song in beats found by ear, if its notes ignore the file's and keep to these far better."""
    fitted_already = len(song.timeline.tempos) > max(song.bar_count / 2, 2)
    onsets = np.count_nonzero(np.diff(song.pitched_notes.onset) > song.timeline.early_ticks)
    if fitted_already or onsets < FEWEST_ONSETS or (fit := grid_fit(song)) > _GOOD_FIT:
        return None
    heard = _in_beats_by_ear(song)
    return heard if fit < _NO_FIT or grid_fit(heard) > 2 * fit else None


def _in_beats_by_ear(song: Song) -> Song:
    """The same sound, written against a tempo for every beat."""
    notes = np.concatenate([part.notes.table for part in song.parts])
    drums = np.repeat([part.drums for part in song.parts], [len(part.notes) for part in song.parts])
    start, end = song.timeline.seconds_at([notes[:, 0], notes[:, 0] + notes[:, 1]])
    order = np.argsort(start, kind="stable")
    beats = find_beats(Playing(np.column_stack([start, end, notes[:, 2:4]])[order], drums[order]))
    return retimed(song, _from_zero(beats, start.min()).timeline(max(song.ticks_per_quarter, _RESOLUTION)))


def _from_zero(beats: Beats, first_note: float) -> Beats:
    """The silence before the first note's beat is filled with even beats. What is left over is a short first bar."""
    first = int(np.searchsorted(beats.seconds[1:], first_note + _NO_TIME))
    seconds, whole = beats.seconds[first:], beats_in(beats.metre)
    count = max(round(seconds[0] / (seconds[1] - seconds[0])), 1) if seconds[0] > _NO_TIME else 0
    lead_in = np.linspace(0, seconds[0], count + 1)
    lines = beats.bar_lines - first + count
    lines = np.concatenate([np.arange(lines[0] % whole, lines[0], whole), lines, lines[-1:] + whole])
    return Beats(beats.metre, np.concatenate([lead_in, seconds[1:]]), np.append(0, lines[lines > 0]))
