"""Which note each syllable belongs to, and the lines that the syllables make."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from melograft.engine.music.notes import Flags, Ints, Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.words import syllables_of

NO_NOTE = -1
_LONGEST_HOLD = 12  # notes; after a longer run without words, an instrument has taken the tune
_LONGEST_LINE, _USUAL_LINE = 24, 13  # syllables; past the first, a file has not marked its lines
_LONGEST_PAUSE = 16  # quarters, between two words of a line


class Line(NamedTuple):
    syllables: range
    notes: range  # from its first syllable's note to the last that it holds
    spare: int  # syllables that have no note
    bare: int  # notes after a rest that have no syllable

    @property
    def agrees(self) -> bool:
        return not (self.spare or self.bare)


class Words:
    """A sheet's syllables and its tune as one voice. `places` has each syllable's note, or NO_NOTE."""

    def __init__(self, sheet: Sheet) -> None:
        self.notes, self.quarter = sheet.top_line, sheet.song.ticks_per_quarter
        self.syllables = sorted(syllables_of(sheet.song.lyrics), key=lambda syllable: syllable.tick)
        self.ticks = np.array([syllable.tick for syllable in self.syllables], np.int64)
        self.places = _places(self.ticks, self.notes.onset, self.quarter)

    @cached_property
    def lines(self) -> list[Line]:
        pauses = np.diff(self.ticks, append=0) > _LONGEST_PAUSE * self.quarter
        ends = [place + 1 for place, each in enumerate(self.syllables) if each.ends_line or pauses[place]]
        marked = (range(*edges) for edges in pairwise(sorted({0, *ends, len(self.syllables)})))
        return [self.line(each) for line in marked for each in self._broken(line, _LONGEST_LINE)]

    @cached_property
    def holds(self) -> list[int]:
        """For each syllable, over how many more notes it is held."""
        placed = np.flatnonzero(self.places != NO_NOTE)
        stops = np.union1d(np.flatnonzero(after_rests(self.notes, self.quarter)), self.places[placed])
        following = np.append(stops, len(self.notes))[np.searchsorted(stops, self.places[placed], "right")]
        holds = np.zeros(len(self.syllables), np.int64)
        holds[placed] = following - self.places[placed] - 1
        return list(np.where(holds > _LONGEST_HOLD, 0, holds).tolist())

    def line(self, syllables: range) -> Line:
        placed = [each for each in syllables if self.places[each] != NO_NOTE]
        if not placed:
            return Line(syllables, range(0), len(syllables), 0)
        notes = range(self.places[placed[0]], self.places[placed[-1]] + self.holds[placed[-1]] + 1)
        sung = sum(1 + self.holds[each] for each in placed)
        return Line(syllables, notes, len(syllables) - len(placed), len(notes) - sung)

    def ticks_of(self, line: Line) -> tuple[int, int]:
        start, end = int(self.ticks[line.syllables[0]]), int(self.ticks[line.syllables[-1]]) + 1
        if not line.notes:
            return start, end + self.quarter
        last = self.notes[line.notes[-1] : line.notes.stop]
        return min(start, int(self.notes.onset[line.notes[0]])), max(end, int(last.end[0]))

    def middle_of(self, line: Line) -> int:
        return int(self.ticks[line.syllables[len(line.syllables) // 2]])

    def _broken(self, line: range, longest: int) -> Iterator[range]:
        """At the longest waits between words, and sooner after punctuation."""
        waiting = [line]
        while waiting:
            line = waiting.pop()
            if len(line) <= longest:
                yield line
                continue
            longest = _USUAL_LINE
            worth = self._breaks[line.start + 2 : line.stop - 3]
            middling = 1 - np.abs(np.linspace(-0.2, 0.2, len(worth)))
            cut = line.start + 3 + int((worth * middling).argmax())
            waiting += [range(cut, line.stop), range(line.start, cut)]

    @cached_property
    def _breaks(self) -> Ints:
        weights = [0 if each.joined else 2 if each.text[-1].isalnum() else 3 for each in self.syllables[:-1]]
        return np.asarray(np.diff(self.ticks) * weights + 1)


def after_rests(notes: Notes, quarter: int) -> Flags:
    """The notes that no syllable can be held into."""
    return np.asarray(notes.onset - np.append(-quarter, notes.end[:-1]) >= quarter // 2)


def _places(ticks: Ints, onsets: Ints, quarter: int) -> Ints:
    """A note takes the nearest syllable. Karaoke files are timed loosely, so one that loses may take a neighbour."""
    places = np.full(len(ticks), NO_NOTE)
    if not (len(onsets) and len(ticks)):
        return places
    nearest = np.searchsorted((onsets[1:] + onsets[:-1]) / 2, ticks)
    distance, reach = np.abs(onsets[nearest] - ticks), quarter * 2 // 3
    by_distance = np.argsort(distance, kind="stable")
    _, firsts = np.unique(nearest[by_distance], return_index=True)
    winners = by_distance[firsts]
    winners = winners[distance[winners] <= reach]
    places[winners] = nearest[winners]
    exact = set(nearest[distance == 0].tolist())
    ahead = np.minimum.accumulate(np.where(places == NO_NOTE, len(onsets), places)[::-1])[::-1].tolist()
    last = NO_NOTE
    for index, (tick, place, wanted) in enumerate(zip(ticks.tolist(), places.tolist(), nearest.tolist(), strict=True)):
        if place == NO_NOTE and wanted not in exact:
            near = (note for note in (wanted - 1, wanted + 1) if last < note < ahead[index])
            place = places[index] = next((note for note in near if abs(onsets[note] - tick) <= reach), NO_NOTE)
        last = max(last, place)
    return places
