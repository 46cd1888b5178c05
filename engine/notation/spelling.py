"""The names of a tune's notes, and the clef that suits them."""

from typing import NamedTuple

import numpy as np

from melograft.engine.music.harmony import Chord, Key, name_on_fifths

# For each semitone above a chord's root, how many fifths up its usual name lies.
_FIFTHS = (0, -5, 2, -3, 4, -1, -6, 1, 8, 3, -2, 5)
_RAISED_FOURTH, _LOWERED_SEVENTH = 6, -2  # in fifths from the major tonic; so named whichever way they move
_ON_THE_STAFF = 10  # semitones from the middle line


class Name(NamedTuple):
    letter: str
    alter: int

    @classmethod
    def of(cls, name: str) -> Name:
        return cls(name[0], name.count("#") - name.count("b"))

    @property
    def fifths(self) -> int:
        return "FCGDAEB".index(self.letter) - 1 + 7 * self.alter


class Clef(NamedTuple):
    sign: str
    line: int
    octaves: int = 0


# Each with its middle line's pitch, and how many semitones beyond the staff, on average, it must save.
_CLEFS = {Clef("G", 2): (71, 0.0), Clef("G", 2, -1): (59, 2.0), Clef("F", 4): (50, 2.3), Clef("G", 2, 1): (83, 1.5)}


def clef_for(pitches: list[int]) -> Clef:
    def cost(clef: Clef) -> float:
        middle, reluctance = _CLEFS[clef]
        heights = np.array(pitches or [71]) - middle
        return reluctance + float((abs(heights) - _ON_THE_STAFF).clip(0).mean())

    return min(_CLEFS, key=cost)


def name_of(pitch: int, key: Key, chord: Chord | None, move: int) -> Name:
    """`move` is the interval to the next other pitch. A note outside the key goes by its chord or where it leads."""
    usual = Name.of(key.spell(pitch % 12))
    if pitch % 12 in key.scale:
        return usual
    flat = (pitch * 7 - key.sharps + 6) % 12 - 6 + key.sharps
    fifths = usual.fifths
    if chord and pitch % 12 in chord.tones and "dim" not in chord.quality:
        fifths = chord_names(chord, key)[0].fifths + _FIFTHS[(pitch - chord.root) % 12]
    elif move == 1 and flat - key.sharps != _LOWERED_SEVENTH:
        fifths = flat + 12
    elif move == -1 and fifths - key.sharps != _RAISED_FOURTH and not (key.minor and (pitch + 1) % 12 == key.tonic):
        fifths = flat
    return Name.of(name_on_fifths(fifths))


def chord_names(chord: Chord, key: Key) -> tuple[Name, Name | None]:
    """Its root and its bass, as its symbol spells them."""
    root = Name.of(chord.harte(key).partition(":")[0])
    return root, Name.of(chord.symbol(key).rpartition("/")[2]) if chord.inversion else None


def signature_of(key: Key) -> dict[str, int]:
    """How the key's signature alters each letter."""
    return dict(Name.of(name_on_fifths(fifths)) for fifths in range(key.sharps - 1, key.sharps + 6))
