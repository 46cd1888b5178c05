"""Fit syllables to notes in order, at the least cost: lines start after breaths, and short weak notes are held into."""

from collections.abc import Sequence

import numpy as np

from melograft.engine.music.notes import Ints, Notes
from melograft.engine.music.song import Song
from melograft.engine.music.words import Syllable
from melograft.engine.words.lines import NO_NOTE, after_rests

HOLD = "_"  # as a syllable's text: the syllable before it is held over this note
_FARTHEST_MOVE = 4  # quarters
# The costs, chosen on the validation songs of tests/benchmarks/words.py.
_SPARE = 1.6  # a syllable with no note
_HELD, _PASSED_OVER = 0.5, 0.25  # a note with no syllable, within a line and after one
_BREATH, _REST = 2.0, 1.0  # running through a full breath or starting a line with none; holding through a rest
_REPEATED, _OFF_BEAT, _SLOW = 0.2, -0.025, 0.1  # holding into a note of that kind
_ABRUPT, _LATE = 0.25, 0.04  # a line that ends with no breath; each note that the next line lets go by


def fitted(song: Song, notes: Notes, syllables: Sequence[Syllable], *, near_ticks: bool) -> Ints:
    """Each syllable's place in `notes`, or NO_NOTE. Either they stay near their ticks, or start on the first note."""
    count, quarter = len(notes), song.ticks_per_quarter
    if not count:
        return np.full(len(syllables), NO_NOTE)
    rests = after_rests(notes, quarter)
    waits = np.diff(notes.onset, prepend=notes.onset[0] - 8 * quarter).clip(1)
    slowness = np.log2(waits / np.median(waits))
    breath = (slowness / 2).clip(0, 1) * np.where(rests, 1, 0.8)
    off_beat = (notes.onset + song.timeline.early_ticks - song.bar_lines[song.bar_of(notes)]) % quarter > quarter // 4
    repeated = np.diff(notes.pitch, prepend=-1) == 0
    held = _HELD + _REPEATED * repeated + _OFF_BEAT * off_beat + _SLOW * slowness.clip(-2, 1)
    held += _BREATH * breath + _REST * rests
    left_over = np.minimum(held, _PASSED_OVER)
    between_lines = left_over + _BREATH * breath + _LATE
    abrupt = _ABRUPT * (1 - np.append(breath[1:], 1))
    # Between equal fits the first notes are taken, and the last syllables are the spare ones.
    later = np.arange(count) * 1e-9

    cost = np.zeros(count + 1) if near_ticks else np.arange(count + 1) * 100.0  # by the notes that are used up
    origins, placed, starts_line = [], [], True
    for index, syllable in enumerate(syllables):
        fit = _BREATH * ((1 - breath) / 2 if starts_line else breath / 2) + abrupt * syllable.ends_line + later
        if near_ticks:
            away = np.abs(notes.onset - syllable.tick) / quarter
            fit = np.where(away > _FARTHEST_MOVE, np.inf, fit / 4 + away / 3)
        on_note = np.append(np.inf, cost[:-1] + fit)
        spare = cost + (_SPARE / 2 if syllable.text == HOLD else _SPARE + 0.2 * (not syllable.ends_line)) - index * 1e-6
        if not near_ticks and not index:
            spare[:] = np.inf
        placed.append(on_note <= spare)
        starts_line = syllable.ends_line
        passing = left_over if index + 1 == len(syllables) else between_lines if starts_line else held
        passed = np.append(0, np.cumsum(passing / 8 if near_ticks else passing))
        own = np.minimum(on_note, spare) - passed
        best = np.minimum.accumulate(own)
        origins.append(own <= best)
        cost = best + passed

    places, used = np.full(len(syllables), NO_NOTE), count
    for index in reversed(range(len(syllables))):
        used = int(np.flatnonzero(origins[index][: used + 1])[-1])
        if placed[index][used]:
            used = places[index] = used - 1
    return places


def ticks_at(places: Ints, onsets: Ints, start: int, end: int) -> Ints:
    """Each syllable at its note. Those with none are spread between their neighbours, within `start` and `end`."""
    placed = np.flatnonzero(places != NO_NOTE)
    ticks = onsets[places[placed]]
    before, after = min([start, *ticks[:1]]), max([end, *(ticks[-1:] + 1)])
    spread = np.interp(np.arange(len(places)), [-1, *placed, len(places)], [before, *ticks, after])
    return np.asarray(spread, np.int64)
