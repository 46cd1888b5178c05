"""Typed keys."""

import re
from dataclasses import replace

from melograft.engine.errors import InvalidInput
from melograft.engine.music.harmony import Key
from melograft.engine.music.typed.note_names import LETTER, SYLLABLE, letter_semitones, syllable_semitones, with_signs
from melograft.engine.music.typed.text import quoted, tidied

_MAJOR = r"M|(?i:ma|maj|major|majeur|maggiore|mayor|dur|ionian)"
_MINOR = r"m|-|(?i:mi|min|(?:natural |harmonic |melodic )?minor|mineur|minore|menor|moll|aeolian)"
_KEY = rf"(?:(?P<letter>{LETTER}|[A-G]B)|(?P<syllable>{SYLLABLE}))(?:[ :_-]{{0,3}}(?:{_MAJOR}|(?P<minor>{_MINOR})))?"
_NEAREST_MODE = {"dorian": "minor", "phrygian": "minor", "locrian": "minor", "lydian": "major", "mixolydian": "major"}


def parse_key(text: str) -> Key:
    """`Eb`, `f#m`, `A-`, `A minor`, `F#:min` or `h-Moll`."""
    typed = re.sub(r"(?i)^(?:in )?(?:(?:the )?key(?: of |: ?| ))?|\.$", "", tidied(text))
    if key := re.fullmatch(_KEY, with_signs(typed)):
        german = typed.lower().endswith(("dur", "moll"))
        tonic = letter_semitones(key["letter"], german) if key["letter"] else syllable_semitones(key["syllable"])
        usual = Key(tonic % 12, bool(key["minor"]))
        other = replace(usual, enharmonic=True)
        named = (key["letter"] or "").capitalize()
        return other if other.sharps != usual.sharps and other.spell(other.tonic) == named else usual
    if nearest := _NEAREST_MODE.get(typed.rpartition(" ")[2].lower()):
        raise InvalidInput(f"{quoted(text)} is not a key but a mode. Choose {nearest}, and type the mode's chords.")
    raise InvalidInput(f"{quoted(text)} is not a key. Type one such as C, Bb major or F# minor.")
