"""The words of some bars, as text to change."""

from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from melograft.engine.errors import InvalidInput
from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.words import Syllable
from melograft.engine.words.fitting import HOLD, fitted, ticks_at
from melograft.engine.words.following import with_syllables
from melograft.engine.words.lines import NO_NOTE, Line, Words
from melograft.engine.words.typed import line_text, parse_line

MOST_CHARACTERS = 20_000


class Retyped(NamedTuple):
    sheet: Sheet
    lines: list[Line | None]  # for each line of the text; None where it has no words
    notes_left: int  # in the bars, after the last line


class Verse:
    """It has the lines that lie mostly in the bars, whole, and the pickup into them."""

    def __init__(self, sheet: Sheet, bars: range) -> None:
        self._sheet, words = sheet, Words(sheet)
        self._words, early = words, sheet.song.timeline.early_ticks
        start, end = (max(tick - early, 0) for tick in sheet.sung_ticks(bars))
        end = end if bars.stop < sheet.song.bar_count else max(end + early, int(words.ticks.max(initial=0)) + 1)
        spans = [words.ticks_of(line) for line in words.lines]
        chosen = [
            index
            for index, (line, (first, last)) in enumerate(zip(words.lines, spans, strict=True))
            if start <= words.middle_of(line) < end or first <= start < end <= last
        ]
        self._lines = words.lines[chosen[0] : chosen[-1] + 1] if chosen else []
        if chosen:
            self._own = range(self._lines[0].syllables.start, self._lines[-1].syllables.stop)
            start, end = min(start, spans[chosen[0]][0]), max(end, int(words.ticks[self._own[-1]]) + 1)
        else:
            before = sum(len(line.syllables) for line in words.lines if words.middle_of(line) < start)
            self._own = range(before, before)
        self._start, self._end = start, end
        self._edges = [*(line.syllables.start for line in self._lines), self._own.stop]
        self._rows = [self._text_of(line.syllables) for line in self._lines]

    @property
    def text(self) -> str:
        return "\n".join(self._rows)

    def retyped(self, text: str, *, english: bool = True) -> Retyped:
        """Lines that are as they were stay on their notes, and the others are laid on the notes between those."""
        if len(text) > MOST_CHARACTERS:
            raise InvalidInput(f"That is over {MOST_CHARACTERS:,} characters. Give the words a section at a time.")
        old, own, edges = self._words.syllables, self._own, self._edges
        whole = {old[each].text for each in own if not old[each].joined and not (each and old[each - 1].joined)}
        rows = [row.strip() for row in text.split("\n")]
        typed = [parse_line(row, english=english, whole=whole) for row in rows]
        sung = [index for index, row in enumerate(rows) if typed[index] or row in self._rows]
        lines: list[list[Syllable]] = []
        matcher = SequenceMatcher(None, self._rows, [rows[index] for index in sung], autojunk=False)
        for kind, first, stop, new_first, new_stop in self._changes(matcher):
            if kind == "equal":
                lines += [old[start:end] for start, end in pairwise(edges[first : stop + 1])]
            else:
                lines += self._laid([typed[each] for each in sung[new_first:new_stop]], edges[first], edges[stop])
        if [each for line in lines for each in line] == old[own.start : own.stop]:
            sheet = self._sheet
        else:
            before = [each._replace(ends_line=True) for each in old[: own.start][-1:]]
            ended = [each for line in lines if line for each in (*line[:-1], line[-1]._replace(ends_line=True))]
            sheet = with_syllables(self._sheet, [*old[: own.start][:-1], *before, *ended, *old[own.stop :]])
        after = Words(sheet)
        starts = list(accumulate(map(len, lines), initial=own.start))
        counted = {row: after.line(range(*span)) for row, span in zip(sung, pairwise(starts), strict=True)}
        free = self._free(own.start, own.stop)[0]
        reached = max((after.ticks_of(line)[1] for line in counted.values() if line.syllables), default=0)
        return Retyped(sheet, [counted.get(row) for row in range(len(rows))], int((free.onset >= reached).sum()))

    def _changes(self, matcher: SequenceMatcher[str]) -> list[tuple[str, int, int, int, int]]:
        """Lines that are added where there are no notes for them push on all that follow."""
        changes: list[tuple[str, int, int, int, int]] = list(matcher.get_opcodes())
        edges = self._edges
        for index, (_, first, stop, new_first, new_stop) in enumerate(changes):
            lacks_room = len(self._free(edges[first], edges[stop])[0]) <= edges[stop] - edges[first] + 2
            if new_stop - new_first > stop - first and lacks_room:
                return [*changes[:index], ("replace", first, changes[-1][2], new_first, changes[-1][4])]
        return changes

    def _laid(self, typed: list[list[Syllable]], first: int, stop: int) -> list[list[Syllable]]:
        """In place of the old syllables from `first` to `stop`."""
        notes, start, end = self._free(first, stop)
        slots = [syllable for line in typed for syllable in line]
        if first < stop:  # an introduction or a solo before the old words stays without any
            later = notes[notes.onset >= self._words.ticks_of(self._words.line(range(first, stop)))[0]]
            notes = later if len(later) >= len(slots) or len(later) == len(notes) else notes[-len(slots) :]
        places = fitted(self._sheet.song, notes[: 4 * len(slots) + 64], slots, near_ticks=False)
        if (placed := places[places != NO_NOTE]).size:
            start = int(notes.onset[placed[0]])
        ticks = iter(ticks_at(places, notes.onset, start, end).clip(0, None).tolist())
        timed = [[syllable._replace(tick=next(ticks)) for syllable in line] for line in typed]
        return [[syllable for syllable in line if syllable.text != HOLD] for line in timed]

    def _free(self, first: int, stop: int) -> tuple[Notes, int, int]:
        """The notes and ticks that lie between the syllables before `first` and those from `stop` on."""
        words = self._words
        onsets = np.append(words.notes.onset, 0)[words.places]
        sung_at = np.where(words.places == NO_NOTE, words.ticks, onsets)
        start = max([self._start, *(np.maximum(sung_at, words.ticks)[:first][-1:] + 1).tolist()])
        end = min([self._end, *np.minimum(sung_at, words.ticks)[stop:][:1].tolist()])
        if first > self._own.start:  # the line before keeps its last held notes
            line = next(line for line in self._lines if line.syllables.stop == first)
            held = int(words.notes.onset[line.notes[-1]]) + 1 if line.notes else 0
            start = max(start, min([held, *sung_at[first:stop][:1].tolist()]))
        return words.notes.starting_in(start, max(start, end)), start, max(start, end)

    def _text_of(self, syllables: range) -> str:
        own = slice(syllables.start, syllables.stop)
        return line_text(self._words.syllables[own], self._words.holds[own])
