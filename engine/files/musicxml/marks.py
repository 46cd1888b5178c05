"""What a score says over its notes, laid out as it is played: metres, tempos, keys, chords and section names."""

import math
import re
from itertools import groupby

from melograft.engine.files.musicxml.bars import QUARTER, Signature
from melograft.engine.files.musicxml.parts import ScorePart
from melograft.engine.files.musicxml.route import Played
from melograft.engine.files.musicxml.tidying import MOST_TEXT
from melograft.engine.files.text import printable
from melograft.engine.music.harmony import Chord, ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.project import Detection
from melograft.engine.music.song import Song, Text
from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline
from melograft.engine.music.typed.section_names import KINDS, with_joined_names

_SLOWEST, _FASTEST = 4, 2000
_MINOR_MODES = ("minor", "aeolian")
_MODES = {"dorian": (2, True), "phrygian": (4, True), "lydian": (5, False), "mixolydian": (7, False)}


def timeline_of(parts: list[ScorePart], played: list[Played]) -> Timeline:
    bars = max((part.bars for part in parts), key=len)
    spans: list[tuple[int, int, Metre]] = []
    for index, _, start, end in played:
        metre = bars[index].metre or Metre()
        # A repeat sign in mid-bar is written as two short bars.
        if len(spans) > 1 and end - spans[-1][0] == metre.bar_ticks(QUARTER):
            start = spans.pop()[0]
        spans.append((start, end, metre))
    metres: list[MetreChange] = []
    in_step = False
    for start, end, metre in spans:
        last_and_short = end == played[-1].end and end - start < metre.bar_ticks(QUARTER)
        metre = metre if last_and_short else _lasting(end - start, metre)
        if not in_step or metre != metres[-1].metre:
            metres.append(MetreChange(start, metre))
        in_step = end - start == metre.bar_ticks(QUARTER)

    written: dict[int, float] = {}
    for part in reversed(parts):
        written |= {index: bar.bpm for index, bar in enumerate(part.bars) if bar.bpm}
    bpms = [120.0]
    for index in range(len(bars)):
        bpms.append(written[index] if _SLOWEST <= written.get(index, 0) <= _FASTEST else bpms[-1])
    runs = groupby(played, lambda visit: bpms[visit.bar + 1])
    return Timeline(QUARTER, tuple(metres), tuple(TempoChange(next(run).start, bpm) for bpm, run in runs))


def _lasting(ticks: int, metre: Metre) -> Metre:
    """A metre of its own for a pickup or an overfull bar, if there is one."""
    unit = math.gcd(ticks, 4 * QUARTER // metre.denominator)
    fits = unit % (QUARTER // 8) == 0 and ticks // unit <= 64
    return Metre(ticks // unit, 4 * QUARTER // unit) if fits else metre


def harmony_of(parts: list[ScorePart], played: list[Played], song: Song) -> tuple[Harmony, frozenset[Detection]]:
    """The written keys and chords, and which of the two the score has."""
    chords = _chords(max(parts, key=lambda part: sum(len(bar.chords) for bar in part.bars)), played)
    keyed = [part for part in parts if any(bar.signature for bar in part.bars)]
    given = frozenset(detection for detection, found in ((Detection.KEY, keyed), (Detection.CHORDS, chords)) if found)
    end = int(song.bar_lines[-1])
    if not keyed:
        return Harmony((KeySpan(0, end, Key()),), chords), given
    part = min(keyed, key=lambda part: (-len(part.bars), part.transpositions[0] % 12 != 0))

    def written(visit: Played) -> tuple[Signature, int]:
        bar = min(visit.bar, len(part.bars) - 1)
        return part.bars[bar].signature or Signature(0, None), part.transpositions[bar]

    notes = song.pitched_notes
    last = chords[-1].chord.root if chords else int(notes.pitch[notes.onset.argmax()]) % 12 if len(notes) else None
    closing, semitones = written(played[-1])
    ends_in_minor = last == (7 * closing.sharps + 9 + semitones) % 12
    runs = groupby(played, lambda visit: _key(*written(visit), ends_in_minor))
    starts = [(next(run).start, key) for key, run in runs]
    ends = [*(start for start, _ in starts[1:]), end]
    return Harmony(tuple(KeySpan(a, b, key) for (a, key), b in zip(starts, ends, strict=True)), chords), given


def _key(signature: Signature, semitones: int, ends_in_minor: bool) -> Key:
    """Where the signature names no mode, the song's ending tells."""
    minor = signature.mode in _MINOR_MODES or signature.mode is None and ends_in_minor
    degree, minor = _MODES.get(signature.mode or "", (9 * minor, minor))
    return Key((7 * signature.sharps + degree + semitones) % 12, minor).spelled_like(Key.of_signature(signature.sharps))


def _chords(part: ScorePart, played: list[Played]) -> tuple[ChordSpan, ...]:
    """Each lasts until the next, and is struck again on every bar line."""
    silences = {
        index
        for index, measure in enumerate(part.element.iterfind("measure"))
        if any((words.text or "").strip() == "N.C." for words in measure.iter("words"))
    }
    spans = []
    chord: Chord | None = None
    for index, _, start, end in (visit for visit in played if visit.bar < len(part.bars)):
        changes = {0: None if index in silences else chord}
        for tick, written in sorted(part.bars[index].chords.items()):
            changes[min(max(tick, 0), end - start)] = written and written.transposed(part.transpositions[index])
        for (tick, chord), until in zip(changes.items(), [*list(changes)[1:], end - start], strict=True):
            if chord and tick < until:
                spans.append(ChordSpan(start + tick, start + until, chord))
    return tuple(spans)


def markers_of(parts: list[ScorePart], played: list[Played]) -> tuple[Text, ...]:
    """Rehearsal marks, and words that are a section's name."""
    names: dict[int, str] = {}
    for tag in ("rehearsal", "words"):
        for part in parts:
            for index, measure in enumerate(part.element.iterfind("measure")):
                for mark in measure.iter(tag):
                    name = printable((mark.text or "")[:MOST_TEXT])
                    if name and (tag == "rehearsal" or _names_a_section(name := name.rstrip(":"))):
                        names.setdefault(index, name)
    return tuple(Text(visit.start, names[visit.bar]) for visit in played if visit.bar in names)


def _names_a_section(words: str) -> bool:
    kind = KINDS.get(name := re.sub(r"[ \d]+$", "", with_joined_names(words)).lower())
    return kind is not None and name == kind.name.replace("-", "")
