"""A small piece whose every fact is written down, so that the editing tests need no model."""

from melograft.engine.music.form import Echo, Form, Phrase, Relation
from melograft.engine.music.harmony import Chord, ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.project import Lineage, Piece
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Part, Song
from melograft.engine.music.take import Making, Origin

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
