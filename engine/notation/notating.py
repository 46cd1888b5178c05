"""A sheet as written bars: all that a copyist decides, and nothing of any file format."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import groupby

from melograft.engine.errors import NoMelody
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.time import Metre
from melograft.engine.notation.barring import QUARTER, Barring
from melograft.engine.notation.quantising import EIGHTH, Swing, WrittenNote, quantised
from melograft.engine.notation.rehearsal_marks import rehearsal_marks
from melograft.engine.notation.rhythm import Value, values_of
from melograft.engine.notation.spelling import Clef, Name, clef_for, name_of
from melograft.engine.notation.underlay import Sung, underlaid

_STEADY_BARS, _NEW_TEMPO = 4, 0.04  # a tempo is marked if it lasts so long, and differs by that share


@dataclass(frozen=True)
class Bar:
    index: int  # in the song
    line: int  # the position of its bar line, or in a pickup of where that would be
    metre: Metre
    key: Key
    values: list[Value]  # none if it is silent
    chords: dict[int, Chord | None]  # by position in the bar; None is "no chord"
    section: str | None
    bpm: float | None

    @property
    def start(self) -> int:
        return self.values[0].start if self.values else 0


@dataclass(frozen=True)
class Notation:
    title: str
    clef: Clef
    swing: Swing | None
    notes: list[WrittenNote]
    names: list[Name]
    words: dict[int, Sung]
    bars: list[Bar]
    barring: Barring


def notate(sheet: Sheet) -> Notation:
    song = sheet.song
    barring = Barring.of(song)
    lines = barring.lines
    notes, swing = quantised(song, sheet.top_line, barring)
    changes = chord_changes(sheet, barring)
    if not notes and not any(changes.values()):
        raise NoMelody(f"{song.title} has no tune and no chords to write down.")
    used = [*(place for note in notes[:1] + notes[-1:] for place in (note.start, note.end - 1))]
    used += barring.position([tick for start, end, _ in sheet.harmony.chords for tick in (start, end - 1)]).tolist()
    first, last = (min(bisect_right(lines, place), len(lines) - 1) - 1 for place in (min(used), max(used)))
    opening = _opening(sheet, barring, notes, first) if last > first else lines[first]

    places, starts = sorted(changes), [note.start for note in notes]
    sections, tempos = rehearsal_marks(sheet), _tempos(sheet, range(first, last + 1))
    if earlier := [bar for bar in sections if bar < first]:
        sections.setdefault(first, sections[max(earlier)])
    if opening > lines[first] and first in sections:  # a pickup is no section
        sections.setdefault(first + 1, sections.pop(first))

    def chord_at(place: int) -> Chord | None:
        return changes[places[index - 1]] if (index := bisect_right(places, place)) else None

    bars = []
    for index in range(first, last + 1):
        line, start, end, metre = lines[index], max(lines[index], opening), lines[index + 1], barring.metres[index]
        chords = {x - line: changes[x] for x in places[bisect_left(places, start) : bisect_left(places, end)]}
        if (index == first or index in sections) and (held := chord_at(start)):
            chords = {start - line: held} | chords
        sounds = _sounds(notes, range(max(bisect_right(starts, start) - 1, 0), bisect_left(starts, end)), start, end)
        silent = sounds == [(line, end, None)]
        values = [] if silent else values_of(metre, [(a - line, b - line, note) for a, b, note in sounds])
        key = sheet.harmony.key_at((barring.ticks[index] + barring.ticks[index + 1]) // 2)
        bars.append(Bar(index, line, metre, key, values, chords, sections.get(index), tempos.get(index)))

    pitches = [note.pitch for note in notes]
    runs = [(pitch, len(list(run))) for pitch, run in groupby(pitches)]
    moves = [b - a for (a, count), (b, _) in zip(runs, runs[1:] + runs[-1:], strict=True) for _ in range(count)]
    names = [
        name_of(note.pitch, bars[bisect_right(lines, note.start) - 1 - first].key, chord_at(note.start), move)
        for note, move in zip(notes, moves, strict=True)
    ]
    return Notation(song.title, clef_for(pitches), swing, notes, names, underlaid(song, notes), bars, barring)


def chord_changes(sheet: Sheet, barring: Barring) -> dict[int, Chord | None]:
    """By position, on the nearest eighth. Only a silence of two beats or more is marked as one."""
    spans = sheet.harmony.chords
    places = barring.position([tick for start, end, _ in spans for tick in (start, end)]).tolist()
    written: dict[int, Chord | None] = {}

    def on_an_eighth(place: float) -> int:
        bar = min(bisect_right(barring.lines, place), len(barring.metres)) - 1
        line, next_line = barring.lines[bar : bar + 2]
        return min(line + round((place - line) / EIGHTH) * EIGHTH, next_line)

    followers = [*places[2::2], barring.lines[-1]]
    for span, start, end, following in zip(spans, places[::2], places[1::2], followers, strict=False):
        written[on_an_eighth(start)] = span.chord
        if following - end >= 2 * QUARTER and end < barring.lines[-2]:
            written.setdefault(on_an_eighth(end), None)
    return dict(next(run) for _, run in groupby(sorted(written.items()), lambda change: change[1]))


def _opening(sheet: Sheet, barring: Barring, notes: list[WrittenNote], bar: int) -> int:
    """Where the first bar starts: at its line, unless it only holds a pickup."""
    line, next_line = barring.lines[bar : bar + 2]
    played = [int(part.notes.onset[0]) for part in sheet.song.parts if len(part.notes) and not part.drums]
    sung = notes[0].start if notes else next_line
    if bar < sheet.song.lead_in:  # it is there only for the pickup, whatever the band plays in it
        played = []
    start = min([sung, *(round((place + 4) // 6 * 6) for place in barring.position(played).tolist())])
    start -= (start - line) % (QUARTER if any(note.start % 3 for note in notes[:4]) else 6)
    is_short = barring.ticks[bar] < 0
    unaccompanied = any(span.start >= barring.ticks[bar + 1] for span in sheet.harmony.chords[:1])
    late = 2 * start >= line + next_line or sheet.opens_with_pickup or unaccompanied or not played
    return start if line < start < next_line and (is_short or late and sung < next_line) else line


def _sounds(notes: list[WrittenNote], near: range, start: int, end: int) -> list[tuple[int, int, int | None]]:
    """The notes and rests between two positions."""
    sounds: list[tuple[int, int, int | None]] = []
    for index in near:
        note = notes[index]
        if note.end > start:
            if note.start > start:
                sounds.append((start, note.start, None))
            sounds.append((max(note.start, start), start := min(note.end, end), index))
    return [*sounds, (start, end, None)] if start < end else sounds


def _tempos(sheet: Sheet, bars: range) -> dict[int, float]:
    """The opening tempo, and each later one that lasts."""
    song = sheet.song
    bpms = [song.timeline.bpm_at(int(song.bar_lines[bar] + song.bar_lines[bar + 1]) // 2) for bar in bars]
    marks: dict[int, float] = {}
    marked = 0.0
    for index, bpm in enumerate(bpms[: len(bpms) - _STEADY_BARS + 1]):
        steady = all(abs(later - bpm) < _NEW_TEMPO * bpm / 2 for later in bpms[index : index + _STEADY_BARS])
        if steady and abs(bpm - marked) >= _NEW_TEMPO * bpm:
            marks[bars[index if marks else 0]] = marked = bpm
    return marks or {bars[0]: song.bpm}
