"""Moving a band's notes from the chords that they were played to onto others."""

from functools import cache
from itertools import batched

import numpy as np

from melograft.engine.arranging.band import is_bass
from melograft.engine.arranging.lead_sheet import NEW
from melograft.engine.music.harmony import Chord, ChordSpan, Harmony, Key
from melograft.engine.music.notes import Ints, Notes, folded
from melograft.engine.music.rekey import nearest_interval
from melograft.engine.music.song import Part
from melograft.engine.music.time import EARLY_QUARTERS

_POWER_GUITARS, _LEFT_HAND, _LOWEST_BASS, _REACH = (28, 29, 30), 50, 28, 5
# Intervals by how much a chord needs them when a bass has its root: thirds, sevenths, then colours.
_NEEDED = (4, 3, 10, 11, 6, 8, 5, 2, 9, 1, 0, 7)


class ChordMoves:
    """For each stretch in which neither the old chord nor the new one changes, how each pitch class moves."""

    def __init__(self, old: tuple[ChordSpan, ...], new: Harmony, tune: Notes, quarter: int) -> None:
        self.tune, self.quarter = tune, quarter
        self.edges = np.unique([0, *(tick for span in (*old, *new.chords, *new.keys) for tick in span[:2])])
        keys = map(new.key_at, self.edges.tolist())
        pairs = list(zip(self._chords(old), self._chords(new.chords), keys, strict=True))
        self.moves = np.array([_moves(*pair) for pair in pairs])
        self.silent = np.array([bool(before and not after) for before, after, _ in pairs])

    def moved(self, notes: Notes, player: Part) -> Notes:
        """A note that is held into a chord which needs another pitch is struck again there, as a NEW one."""
        half = self.quarter // 2
        # A note that starts just before a chord belongs to it, and one that only spills over does not.
        lead = np.where(notes.duration > 2.4 * half, 1.2 * half, np.minimum(notes.duration // 2, half // 4))
        first = np.searchsorted(self.edges, notes.onset + lead, "right") - 1
        counts = np.maximum(np.searchsorted(self.edges, notes.end - half) - first, 1)
        note = np.repeat(np.arange(len(notes)), counts)
        stretch = np.arange(len(note)) + (first - np.cumsum(counts) + counts)[note]
        table, is_first = notes.table[note], stretch == first[note]
        table[:, 0] = np.where(is_first, table[:, 0], self.edges[stretch])
        ends = np.where(np.append(is_first[1:], True), notes.end[note], np.append(table[1:, 0], 0))

        pitch, bass = table[:, 2], is_bass(player)
        parallel = bass | (player.program in _POWER_GUITARS) | (pitch < _LEFT_HAND)
        options = pitch[:, None] + self.moves[stretch, parallel.astype(int), :, pitch % 12]
        # Only a short note may pass between the chord's tones, and not a semitone from the tune.
        passing = (ends - table[:, 0] < 2.2 * half) & ~self._grinds(options[:, 0], table[:, 0])
        goal, own = np.where(passing, options[:, 0], options[:, 1]), player.notes.pitch
        lowest = min(int(own.min()), max(int(own.min()) - _REACH, _LOWEST_BASS))
        goal = folded(goal, lowest, min(max(int(own.max()) + _REACH, lowest + 11), 127))
        table[:, 2] = np.where(self.silent[stretch], -1, np.where(options[:, 1] == pitch, pitch, goal))

        struck = np.flatnonzero(is_first | (np.diff(table[:, 2], prepend=-2) != 0))
        ends, table = ends[np.append(struck, len(ends))[1:] - 1], table[struck]
        table[:, 1], table[:, 4] = ends - table[:, 0], np.where(is_first[struck], table[:, 4], NEW)
        return Notes(table[table[:, 2] >= 0])

    def _grinds(self, pitch: Ints, onset: Ints) -> np.ndarray:
        sung = np.searchsorted(self.tune.onset, onset + EARLY_QUARTERS * self.quarter, "right")
        end, tone = (np.append(0, column)[sung] for column in (self.tune.end, self.tune.pitch))
        return np.asarray((end > onset) & np.isin((pitch - tone) % 12, (1, 11)))

    def _chords(self, spans: tuple[ChordSpan, ...]) -> list[Chord | None]:
        chords: list[Chord | None] = [None] * len(self.edges)
        places = np.searchsorted(self.edges, [tick for span in spans for tick in span[:2]]).tolist()
        for (first, stop), span in zip(batched(places, 2, strict=True), spans, strict=True):
            chords[first:stop] = [span.chord] * (stop - first)
        return chords


@cache
def _moves(old: Chord | None, new: Chord | None, key: Key) -> Ints:
    """Semitones by [in parallel, to a chord tone whatever it was, pitch class]."""
    moves = np.zeros((2, 2, 12), np.int64)
    if not new or old == new:
        return moves
    for parallel, leading in enumerate((_nearest_voicing(old, new), _in_parallel(old, new)) if old else ({}, {})):
        for tone in range(12):
            near = min(leading, key=lambda other: abs(nearest_interval(other - tone)), default=None)
            move = 0 if near is None else leading[near]
            goals = (new.tones if tone in leading else new.scale_in(key), new.tones)
            moves[parallel, :, tone] = [move + to_nearest(tone + move, tones) for tones in goals]
    return moves


def to_nearest(pitch: int, tones: frozenset[int]) -> int:
    return min((nearest_interval(tone - pitch) for tone in sorted(tones)), key=abs)


def _in_parallel(old: Chord, new: Chord) -> dict[int, int]:
    """The figure moves with the root, and the bass goes to the bass."""
    interval = nearest_interval(new.root - old.root)
    return dict.fromkeys(old.tones, interval) | {old.bass: interval + nearest_interval(new.bass - old.bass - interval)}


def _nearest_voicing(old: Chord, new: Chord) -> dict[int, int]:
    """Each voice goes to another of the new chord's tones, by the least movement in all."""
    count = min(len(old.intervals), len(new.intervals))
    ours, theirs = (
        sorted(
            (chord.root + step) % 12 for step in sorted(chord.intervals, key=lambda x: _NEEDED.index(x % 12))[:count]
        )
        for chord in (old, new)
    )
    turns = (
        [nearest_interval(b - a) for a, b in zip(ours, np.roll(theirs, turn).tolist(), strict=True)]
        for turn in range(count)
    )
    return dict.fromkeys(old.tones, 0) | dict(
        zip(ours, min(turns, key=lambda moves: sum(x * x for x in moves)), strict=True)
    )
