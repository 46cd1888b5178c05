"""Lead sheets written out in a line, and takes read back bar by bar."""

from fractions import Fraction
from functools import cache

import numpy as np

from melograft.engine.analysis.sheet import analyse
from melograft.engine.files.midi_in import read_midi
from melograft.engine.music.harmony import ChordSpan, Harmony
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import Metre, MetreChange, Timeline
from melograft.engine.music.typed import parse_chord, parse_pitch
from melograft.engine.music.voicing import chords_part
from melograft.resources.examples import example_paths

QUARTER = 480
HOOK = "E4 G4:1/2 G4:1/2 A4 G4 | F4 E4:1/2 D4:1/2 D4:2"


@cache
def example(title):
    return analyse(read_midi(next(path for path in example_paths() if path.stem == title)))


def lead_sheet(melody, chords="C", metres=((0, Metre()),), band=()):
    """Notes are `pitch:quarters` and `r` is a rest. `chords` has one a bar, and starts again when it runs out."""
    notes, tick = [], 0
    for word in melody.replace("|", " ").split():
        name, _, length = word.partition(":")
        ticks = int(Fraction(length or 1) * QUARTER)
        if name != "r":
            notes.append(Note(tick, ticks, parse_pitch(name), 70 + len(notes) * 7 % 30))
        tick += ticks
    timeline = Timeline(QUARTER, tuple(MetreChange(int(at * QUARTER), metre) for at, metre in metres))
    lines, names = timeline.bar_lines(tick).tolist(), chords.split()
    spans = (ChordSpan(lines[i], lines[i + 1], parse_chord(names[i % len(names)])) for i in range(len(lines) - 1))
    parts = Part("Melody", Notes(notes)), chords_part(Harmony((), tuple(spans))), *band
    return analyse(Song("Test", parts, timeline).numbered())


def bars_of(sheet):
    """Each bar's notes as (ticks into the bar, pitch)."""
    lines = sheet.song.bar_lines.tolist()
    spans = zip(lines, lines[1:], strict=False)
    return [[(note.onset - start, note.pitch) for note in sheet.tune.starting_in(start, end)] for start, end in spans]


def played(notes):
    """Without their ids."""
    return [note[:4] for note in notes]


def is_one_line(notes):
    return bool((notes.end[:-1] <= notes.onset[1:]).all())


def chord_share(sheet):
    return np.mean([note.pitch % 12 in sheet.harmony.chord_at(note.onset).tones for note in sheet.tune])
