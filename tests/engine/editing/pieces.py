"""A small piece whose every fact is written down, so that the editing tests need no model."""

from melograft.engine.music.controls import CONTROLLER, SUSTAIN, VOLUME, Controls
from melograft.engine.music.form import Echo, Form, Phrase, Relation, Role
from melograft.engine.music.harmony import Chord, ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.project import Lineage, Piece
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Part, Song, Text
from melograft.engine.music.take import Locks, Making, Origin
from melograft.engine.music.time import TempoChange, Timeline

BEAT, BAR = 480, 1920
C, G = Chord(0), Chord(7)
# Two notes a bar, in the form A B A' with two bars each. A' ends otherwise than A.
TUNE = (60, 62, 64, 67, 72, 71, 69, 67, 60, 62, 64, 60)


def little_piece(piece_id=1):
    flute = Part("Flute", Notes([Note(2 * BEAT * n, BEAT, pitch, 80 + n) for n, pitch in enumerate(TUNE)]), 73)
    bass = Part("", Notes([Note(BAR * n, BAR, 43 if n % 2 else 48) for n in range(6)]), 32)
    song = Song("Little", (flute, bass)).numbered()
    chords = tuple(ChordSpan(BAR * n, BAR * (n + 1), G if n % 2 else C) for n in range(6))
    form = Form((Phrase(0, 2, "A"), Phrase(2, 2, "B"), Phrase(4, 2, "A'")), (Echo(4, 0, Relation.REPEAT),))
    melody = Melody(frozenset(range(12)), 0, (0.9, 0.1))
    return Piece(piece_id, Sheet(song, melody, Harmony((KeySpan(0, 6 * BAR, Key()),), chords), form))


def little_take(piece_id=2, content=1):
    origins = (*(Origin(Making.COPIED, bar) for bar in range(5)), Origin(Making.INVENTED))
    lineage = Lineage(content, "Little", "Little, varied", 9, 7, origins, 0.5)
    return Piece(piece_id, little_piece().sheet.transposed(2), lineage=lineage).renamed("Take 1")


def pitches(piece):
    return tuple(piece.sheet.tune.pitch.tolist())


VERSE, CHORUS, ENDING = range(0, 2), range(2, 4), range(4, 6)


def song_piece(piece_id=1):
    """Verse, chorus and verse, with a note and a word a bar. The chorus has a pickup, a pedal and its own tempo."""
    onsets = (0, BAR, 2 * BAR - BEAT, 2 * BAR, 3 * BAR, 4 * BAR, 5 * BAR)
    tune = Notes([Note(tick, BEAT, pitch) for tick, pitch in zip(onsets, (60, 62, 71, 72, 74, 64, 65), strict=True)])
    words = tuple(map(Text, onsets, ["one", "two", "and", "hold", "on", "three", "four"], strict=True))
    settings = ((0, VOLUME, 70), (2, VOLUME, 110), (2, SUSTAIN, 127), (4, SUSTAIN, 0), (4, VOLUME, 70))
    pad = Part(
        "Pad",
        Notes([Note(2 * BAR * n, 2 * BAR, pitch) for n, pitch in enumerate((48, 53, 48))]),
        89,
        controls=Controls([(bar * BAR, CONTROLLER, *setting) for bar, *setting in settings]),
    )
    drums = Part("Drums", Notes([Note(BAR * n, 60, 36) for n in range(6)]), drums=True)
    timeline = Timeline(tempos=(TempoChange(0, 100.0), TempoChange(2 * BAR, 140.0), TempoChange(4 * BAR, 100.0)))
    song = Song("Whole", (Part("Flute", tune, 73), pad, drums), timeline, words, (Text(3 * BAR, "Lights"),)).numbered()
    chords = tuple(ChordSpan(BAR * n, BAR * (n + 1), Chord(root)) for n, root in enumerate((0, 7, 5, 2, 9, 0)))
    phrases = (
        Phrase(0, 2, "A", 0, Role.VERSE),
        Phrase(2, 2, "B", BEAT, Role.CHORUS),
        Phrase(4, 2, "A'", 0, Role.VERSE),
    )
    form = Form(phrases, (Echo(4, 0, Relation.VARIATION, True),))
    sheet = Sheet(song, Melody(frozenset(range(7)), 0), Harmony((KeySpan(0, 6 * BAR, Key()),), chords), form)
    return Piece(piece_id, sheet, locks=Locks(notes=frozenset({4}), bars=frozenset({2})))
