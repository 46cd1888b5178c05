"""Chords by name: a root, a symbol and perhaps a bass."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from melograft.engine.errors import InvalidInput
from melograft.engine.music.harmony import Chord
from melograft.engine.music.qualities import intervals_of, quality_of, semitones_of
from melograft.engine.music.typed.chord_symbols import typed_quality
from melograft.engine.music.typed.note_names import GERMAN_NOTE, LETTER, SYLLABLE, letter_semitones, syllable_semitones


def lettered_chords(words: Sequence[str]) -> list[Chord | None]:
    """None for each word that is no such chord. The words are read together, since one shows how another is meant."""
    notes = [note for word in words for note in re.findall(rf"(?:^|/)({LETTER})", word)]
    german = any(re.match(f"[Hh]|{GERMAN_NOTE}", note) for note in notes)
    chords = [_harte(word) or _named(word, LETTER, partial(letter_semitones, german=german)) for word in words]
    if not all(chords):
        return chords
    if german and {"b", "bb"} <= {note.lower() for note in notes}:
        raise InvalidInput(
            "These chords have both B and Bb beside German names. Type H for B natural, and Bb for B flat."
        )
    bare = [word for word in words if re.fullmatch(LETTER, word)]
    if bare and (shouted := [word for word in words if re.fullmatch(f"{LETTER}M", word)]):
        raise InvalidInput(f"Is {shouted[0]} major or minor? Type {shouted[0][:-1]} or {shouted[0][:-1]}m.")
    # Songbooks of central Europe write minor chords small. A phone makes the first letter a capital by itself.
    marks_minor = any(chord and 3 in chord.intervals and "dim" not in chord.quality for chord in chords)
    if not marks_minor and any(word[0].isupper() for word in words[0 if german else 1 :]):
        return [
            _minor(chord) if chord and word[0].islower() else chord for word, chord in zip(words, chords, strict=True)
        ]
    return chords


def sung_chords(words: Sequence[str]) -> list[Chord | None]:
    """The same for Do, Sol7 and Lam."""
    return [_named(word, SYLLABLE, syllable_semitones) for word in words]


def _named(word: str, note: str, semitones: Callable[[str], int]) -> Chord | None:
    parts = re.fullmatch(rf"({note})(.*?)(?:/({note}))?", word)
    if not parts or not (quality := typed_quality(parts[2])):
        return None
    root = semitones(parts[1])
    return Chord(root % 12, quality, (semitones(parts[3] or parts[1]) - root) % 12)


def _harte(word: str) -> Chord | None:
    if label := re.fullmatch(rf"({LETTER}):([^/]+)(?:/([b#]?[1-79]))?", word):
        with suppress(ValueError):
            if len(intervals := intervals_of(label[2])) > 1:
                return Chord(letter_semitones(label[1]) % 12, quality_of(intervals), semitones_of(label[3] or "1"))
    return None


def _minor(chord: Chord) -> Chord:
    return Chord(chord.root, quality_of(3 if step == 4 else step for step in chord.intervals), chord.inversion)
