"""Sheets made from a few numbers, and written bars as text."""

from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.harmony import ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.sheet import Melody, Sheet
from melograft.engine.music.song import Part, Song, Text
from melograft.engine.music.time import Metre, MetreChange, Timeline
from melograft.engine.music.typed import parse_chord
from melograft.engine.notation.notating import notate

C_MAJOR = Key()
_FIGURES = {"whole": "1", "half": "2", "quarter": "4", "eighth": "8", "16th": "16", "32nd": "32"}


def sheet_of(notes, metre=Metre(), key=C_MAJOR, chords="", words=(), title="Song"):
    """`notes` are (onset, length) or (onset, length, pitch) in quarters; `chords` has one a bar."""
    tune = Notes([Note(round(a * 480), round(b * 480), *(rest or [67])) for a, b, *rest in notes]).numbered()
    lyrics = tuple(Text(int(tick), word) for tick, word in zip(tune.onset, words, strict=False) if word)
    song = Song(title, (Part("Melody", tune),), Timeline(metres=(MetreChange(0, metre),)), lyrics)
    lines = song.bar_lines.tolist()
    spans = tuple(map(ChordSpan, lines, lines[1:], map(parse_chord, chords.split()), strict=False))
    harmony = Harmony((KeySpan(0, lines[-1], key),), spans)
    return Sheet(song, Melody(frozenset(tune.id.tolist()), 0), harmony, Form((Phrase(0, song.bar_count, "x"),)))


def legato(*lengths):
    """A negative length is a rest."""
    return [(sum(map(abs, lengths[:index])), length) for index, length in enumerate(lengths) if length > 0]


def rhythm(sheet):
    """Such as `4. 8~ | [8 8] r4`: brackets are beams, ~ a tie and t a triplet."""
    notation = notate(sheet)

    def text(bar, value):
        figure = _FIGURES[value.type] + "." * value.dotted + "t" * bool(value.triplet)
        if value.note is None:
            return f"r{figure}"
        tie = "~" * (bar.line + value.end < notation.notes[value.note].end)
        return "[" * (value.beams[:1] == ["begin"]) + figure + tie + "]" * (value.beams[:1] == ["end"])

    return " | ".join(" ".join(text(bar, value) for value in bar.values) for bar in notation.bars)
