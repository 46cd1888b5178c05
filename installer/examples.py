"""Build the example songs from their sources: python installer/examples.py

A source is TOML with a chord chart and parts. A part has one of:

- `notes`: bars in a subset of ABC. C is middle C and c the octave above; `,` and `'` move by octaves; `^`, `_` and `=`
  alter one note; a number or fraction multiplies the song's `unit`; z is a rest and `-` a tie.
- `figure`: one bar that follows the chords, with the same lengths. B is the bass note, R, T and F are the root, third
  and fifth above it, O is its octave, X is the whole chord, and a, b, c and d are that chord's voices from the bottom.
- `drums`: one bar for each drum, where X is an accent, x a stroke and a dot a rest.

Figures and drums play from the bar `enters`, and mark the last bar with one held chord or one stroke.
"""

import re
import tomllib
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from melograft.engine.files.midi_out import write_midi
from melograft.engine.music.controls import CONTROLLER, PAN, Controls
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from melograft.engine.music.take import chords_in_key
from melograft.engine.music.time import Metre, MetreChange, TempoChange, Timeline
from melograft.engine.music.typed import parse_chords, parse_key, parse_pitch
from melograft.resources import RESOURCES

QUARTER = 480
DRUMS = {"kick": 36, "rim": 37, "snare": 38, "hat": 42, "pedal": 44, "ride": 51, "tambourine": 54, "bells": 83}
_TOKEN = re.compile(r"([_^=]?)([A-Za-z])([,']*)(\d*)(/\d*)?(-?)")
Source = dict[str, Any]


class Arranger:
    def __init__(self, source: Source) -> None:
        self.key = parse_key(source["key"])
        self.metre = Metre(*map(int, source["metre"].split("/")))
        self.bar = self.metre.bar_ticks(QUARTER)
        self.unit = 4 * QUARTER * Fraction(source["unit"])
        self.chart = chords_in_key(parse_chords(source["chords"]), self.key)
        self.last_bar = (len(self.chart) - 1) * self.bar

    def part(self, source: Source) -> Part:
        play = self._written if "notes" in source else self._figured if "figure" in source else self._drummed
        notes = Notes(list(play(source)))
        # Lean on the beats and on the bar line, as a player would.
        stress = 5 * (notes.onset % self.metre.beat_ticks(QUARTER) == 0) + 5 * (notes.onset % self.bar == 0)
        notes = notes.replaced(velocity=notes.velocity + stress)
        pan = Controls([(0, CONTROLLER, PAN, source.get("pan", 64))])
        return Part(source["name"], notes, source.get("program", 0), "drums" in source, pan)

    def _written(self, source: Source) -> list[Note]:
        bars = [bar for bar in source["notes"].split("|") if bar.strip()]
        if len(bars) != len(self.chart):
            raise ValueError(f"{source['name']} has {len(bars)} bars, and the chart has {len(self.chart)}")
        notes: list[Note] = []
        tied = False
        for number, bar in enumerate(bars):
            for onset, ticks, (accidental, letter, octaves, _, _, tie) in self._timed(bar):
                if tied:
                    notes[-1] = notes[-1]._replace(duration=notes[-1].duration + ticks)
                elif letter != "z":
                    octave = letter.islower() + octaves.count("'") - octaves.count(",") + source.get("octave", 0)
                    pitch = _in_key(letter.upper(), accidental, self.key) + 12 * octave
                    notes.append(Note(number * self.bar + onset, ticks, pitch, source["velocity"]))
                tied = bool(tie)
        return [_released(note) for note in notes]

    def _figured(self, source: Source) -> Iterator[Note]:
        lowest, figure = parse_pitch(source["lowest"]), self._timed(source["figure"])
        steps = [
            (start + onset, ticks, token[1]) for start in self._bars_played(source) for onset, ticks, token in figure
        ]
        steps.append((self.last_bar, self.bar, "X" if re.search("[Xa-d]", source["figure"]) else "B"))
        for onset, ticks, role in steps:
            if role != "z":
                for start, end, chord in self._chords_between(onset, onset + ticks):
                    # Whoever plays the bass line marks each change of chord with its bass note.
                    marks = role in "RTFO" and self._chord_at(start - 1) != chord
                    for pitch in _voiced("B" if marks else role, chord, lowest):
                        yield _released(Note(start, end - start, pitch, source["velocity"]))

    def _drummed(self, source: Source) -> Iterator[Note]:
        for drum, strokes in source["drums"].items():
            bar = [(self.bar * step // len(strokes), stroke) for step, stroke in enumerate(strokes) if stroke != "."]
            played = [(start + onset, stroke) for start in self._bars_played(source) for onset, stroke in bar]
            for onset, stroke in [*played, (self.last_bar, "X")]:
                yield Note(onset, QUARTER // 8, DRUMS[drum], source["velocity"] - 18 * (stroke == "x"))

    def _bars_played(self, source: Source) -> range:
        return range((source.get("enters", 1) - 1) * self.bar, self.last_bar, self.bar)

    def _timed(self, bar: str) -> list[tuple[int, int, tuple[str, ...]]]:
        timed, onset = [], 0
        for token in _TOKEN.findall(bar):
            times, divisor = token[3:5]
            ticks = int(self.unit * int(times or 1) / (int(divisor[1:] or 2) if divisor else 1))
            timed.append((onset, ticks, token))
            onset += ticks
        if onset != self.bar:
            raise ValueError(f"{bar.strip()!r} does not fill a bar of {self.metre}")
        return timed

    def _chord_at(self, tick: int) -> Chord | None:
        chords = self.chart[tick // self.bar]
        return chords[tick % self.bar * len(chords) // self.bar]

    def _chords_between(self, start: int, end: int) -> Iterator[tuple[int, int, Chord]]:
        """A held note is struck again where the chord changes under it."""
        eighths = range(start + QUARTER // 2 - start % (QUARTER // 2), end, QUARTER // 2)
        changes = [start, *(tick for tick in eighths if self._chord_at(tick) != self._chord_at(tick - 1))]
        for first, last in zip(changes, [*changes[1:], end], strict=True):
            if chord := self._chord_at(first):
                yield first, last, chord


def _in_key(letter: str, accidental: str, key: Key) -> int:
    signature = (letter in "FCGDAEB"[: max(key.sharps, 0)]) - (letter in "BEADGCF"[: max(-key.sharps, 0)])
    return parse_pitch(f"{letter}4") + {"^": 1, "=": 0, "_": -1, "": signature}[accidental]


def _voiced(role: str, chord: Chord, lowest: int) -> list[int]:
    """Every chord lies in the same octave from `lowest` up, so its voices move by the smallest steps."""

    def above(floor: int, pitch_class: int) -> int:
        return floor + (pitch_class - floor) % 12

    bass = above(lowest, chord.bass)
    tones = [chord.root + step for step in chord.intervals]
    voices = sorted(above(lowest, tone) for tone in tones)
    if role == "X":
        return voices
    if role in "abcd":
        return [[*voices, voices[0] + 12]["abcd".index(role)]]
    return [above(bass, tones["RTF".index(role)]) if role in "RTF" else bass + 12 * (role == "O")]


def _released(note: Note) -> Note:
    return note._replace(duration=note.duration - QUARTER // 24)


def arranged(path: Path) -> Song:
    source = tomllib.loads(path.read_text(encoding="utf-8"))
    arranger = Arranger(source)
    timeline = Timeline(QUARTER, (MetreChange(0, arranger.metre),), (TempoChange(0, source["bpm"]),))
    parts = tuple(map(arranger.part, source["parts"]))
    return Song(path.stem, parts, timeline, key_signature=arranger.key).numbered()


if __name__ == "__main__":
    for path in sorted((RESOURCES / "examples").glob("*.toml")):
        write_midi(arranged(path), path.with_suffix(".mid"))
        print(path.with_suffix(".mid"))
