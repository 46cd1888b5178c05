"""Small songs from text. A tune has one word an eighth: a pitch, `-` to hold it, or `.` for a rest."""

from melograft.engine.music.harmony import ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Song
from melograft.engine.music.time import Metre, MetreChange, Timeline
from melograft.engine.music.typed import parse_chord, parse_pitch
from melograft.engine.music.voicing import voiced

QUARTER, BAR = 480, 1920

VERSE = """
E4 - G4 - G4 A4 G4 E4 | D4 - D4 E4 D4 - . . | C4 - E4 - A4 G4 E4 C4 | F4 - A4 - F4 - . . |
E4 - G4 - C5 B4 A4 G4 | A4 - F4 - D4 - E4 F4 | G4 - E4 C4 D4 - B3 - | C4 - - - . . . . |
"""
VERSE_CHORDS = "C G Am F C Dm G C "
CHORUS = """
C5 - - C5 - - A4 - | B4 - - B4 - - G4 - | B4 - - D5 - - B4 - | C5 - - - - - . . |
C5 - - F5 - - E5 - | D5 - - D5 - - B4 - | G4 - - D5 - - D5 - | C5 - - - . . . . |
"""
CHORUS_CHORDS = "F G Em Am F G G C "


def tune(text):
    notes = []
    for eighth, word in enumerate(text.replace("|", " ").split()):
        if word == "-":
            notes[-1] = notes[-1]._replace(duration=notes[-1].duration + QUARTER // 2)
        elif word != ".":
            notes.append(Note(eighth * QUARTER // 2, QUARTER // 2, parse_pitch(word)))
    return Notes(notes)


def harmony(symbols, ticks=BAR):
    chords = tuple(ChordSpan(n * ticks, (n + 1) * ticks, parse_chord(x)) for n, x in enumerate(symbols.split()))
    return Harmony((KeySpan(0, chords[-1].end, Key()),), chords)


def band(symbols):
    """A bass in quarters and a pad, with a chord a bar."""
    chords = harmony(symbols).chords
    bass = [Note(tick, 400, voiced(chord)[0] - 12) for a, b, chord in chords for tick in range(a, b, QUARTER)]
    pad = [Note(a, b - a, pitch) for a, b, chord in chords for pitch in voiced(chord)[1:]]
    return Part("Bass", Notes(bass), 33), Part("Pad", Notes(pad), 48)


def song(*parts, metre="4/4", **fields):
    """Text becomes a part named Melody."""
    parts = tuple(Part("Melody", tune(part)) if isinstance(part, str) else part for part in parts)
    timeline = Timeline(metres=(MetreChange(0, Metre(*map(int, metre.split("/")))),))
    return Song("Song", parts, timeline, **fields).numbered()
