"""Notes by letter, as in English or German, and by syllable."""

import re

from melograft.engine.music.qualities import MAJOR_SCALE

# As and Es are German flats, except in Asus and Esus.
GERMAN_NOTE = r"(?ai:[a-h]is|[cdfgh]es|[ae]s(?!us))"
LETTER = rf"(?:{GERMAN_NOTE}|[A-Ha-h](?:##|#|bb|b)?)"
SYLLABLE = r"(?ai:do|r[eéÉ]|mi|fa|sol|la|si)(?:#|b)?"
_SYLLABLES = ("do", "re", "mi", "fa", "so", "la", "si")


def with_signs(text: str) -> str:
    """Sharp and flat as # and b."""
    return re.sub(r"(?i)[ -]?(?:sharp|dièse|diesis)", "#", re.sub(r"(?i)[ -]?(?:flat|b[eé]mol(?:le)?)", "b", text))


def letter_semitones(note: str, german: bool = False) -> int:
    """Above the C of its octave, so Cb gives -1. In German, B is B flat."""
    letter, signs = note[0].upper(), note[1:].lower()
    if german and letter == "B" and not signs:
        return 10
    change = {"is": 1, "es": -1, "s": -1}.get(signs, signs.count("#") - signs.count("b"))
    return MAJOR_SCALE["CDEFGAB".index(letter.replace("H", "B"))] + change


def syllable_semitones(note: str) -> int:
    """Do is always C."""
    step = _SYLLABLES.index(note[:2].casefold().replace("é", "e"))
    return MAJOR_SCALE[step] + note.endswith("#") - note.endswith("b")
