"""Typed chords, in whichever notation reads them all."""

from melograft.engine.errors import InvalidInput
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.take import Numerals, Progression
from melograft.engine.music.typed.charts import bars_of_chart
from melograft.engine.music.typed.chord_names import lettered_chords, sung_chords
from melograft.engine.music.typed.chord_numbers import numbered_chords, stated_mode
from melograft.engine.music.typed.note_names import with_signs
from melograft.engine.music.typed.text import quoted, tidied, tidied_lines


def parse_chord(text: str) -> Chord:
    """A lead-sheet symbol such as `F#m7b5` or `C/E`, or a Harte label such as `B:min7/b3`."""
    if chord := lettered_chords([with_signs(tidied(text))])[0]:
        return chord
    raise _no_chord(text)


def parse_chords(text: str) -> Progression | Numerals:
    """`C G Am F` is a chord a bar, and `| C | Dm G7 |` has bar lines. `I V vi IV` and `1 5 6m 4` wait for a key."""
    lines = tidied_lines(text)
    bars = bars_of_chart(lines)
    if not (words := [word for bar in bars for word in bar if word is not None]):
        raise InvalidInput("There are no chords here. Type some, such as C G Am F or I V vi IV.")

    def laid_out(chords: list[Chord | None]) -> Progression:
        chord_of = dict(zip(words, chords, strict=True))
        return tuple(tuple(None if word is None else chord_of[word] for word in bar) for bar in bars)

    readings = [lettered_chords(words), sung_chords(words)]
    if named := next(filter(all, readings), None):
        return laid_out(named)
    if all(in_major := numbered_chords(words, minor=False)):
        in_minor = numbered_chords(words, minor=True)
        return Numerals("\n".join(lines), laid_out(in_major), laid_out(in_minor), stated_mode(words))
    for word, *chords in zip(words, *readings, in_major, strict=True):
        if not any(chords):
            raise _no_chord(word)
    odd = words[max((*readings, in_major), key=lambda chords: sum(map(bool, chords))).index(None)]
    raise InvalidInput(f"Is {quoted(odd)} a chord? Type all chords by letter, or all by number, with nothing else.")


def chords_text(chords: Progression | Numerals, key: Key) -> str:
    """What `parse_chords` reads back as the same chords."""
    if isinstance(chords, Numerals):
        return chords.text
    bars = [" ".join(chord.symbol(key) if chord else "N.C." for chord in bar) for bar in chords]
    return " ".join(bars) if max(map(len, chords)) == 1 else f"| {' | '.join(bars)} |"


def _no_chord(word: str) -> InvalidInput:
    return InvalidInput(f"{quoted(word)} is not a chord. Type only chords, such as C, F#m, Bb7, Cmaj7, C/E or vi.")
