"""Chords by degree: Roman numerals and Nashville numbers. Each is read on the tonic C."""

import re
from collections.abc import Sequence

from melograft.engine.errors import InvalidInput
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.qualities import MAJOR_SCALE, intervals_of, quality_of
from melograft.engine.music.typed.chord_symbols import typed_quality
from melograft.engine.music.typed.text import quoted

_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii")
DEGREE = r"[b#]?(?:VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i|[1-7])"
_CHORD = re.compile(rf"(?P<degree>{DEGREE})(?P<suffix>.*?)(?:/(?P<under>{DEGREE}))?")
# Figured bass: the symbol that the figures stand for, and which tone of the chord is lowest.
_FIGURES = {"64": ("", 2), "65": ("7", 1), "43": ("7", 2), "42": ("7", 3)}


def numbered_chords(words: Sequence[str], minor: bool) -> list[Chord | None]:
    """None for each word that is no such chord."""
    words = [re.sub(r"(?<=[IViv°oø])(6|4)/([2-5])", r"\1\2", word) for word in words]
    parts = [_CHORD.fullmatch(word) for word in words]
    # Whoever marks one minor chord marks them all. Otherwise 1 5 6 4 are the key's own chords.
    diatonic = not any(part and _is_minor(part) for part in parts)
    return [part and _chord(part, minor, diatonic) for part in parts]


def stated_mode(words: Sequence[str]) -> bool | None:
    """Whether the tonic chord is typed as minor; None where that is not said, or is said both ways."""
    parts = [part for word in words if (part := _CHORD.fullmatch(word))]
    if all(part["degree"].islower() for part in parts) and {"i", "vi"} <= {part[0] for part in parts}:
        raise InvalidInput("These numerals are all small, so all minor. Type major chords in capitals: I V vi IV.")
    marked = any(map(_is_minor, parts))
    tonics = (part for part in parts if part["degree"] in ("I", "i") or part["degree"] == "1" and marked)
    modes = {_is_minor(part) for part in tonics}
    return modes.pop() if len(modes) == 1 else None


def _is_minor(part: re.Match[str]) -> bool:
    return part["degree"][-1].islower() or (typed_quality(part["suffix"]) or "").startswith("min")


def _chord(part: re.Match[str], minor: bool, diatonic: bool) -> Chord | None:
    degree, suffix, under = part["degree"], part["suffix"], part["under"]
    roman, lowest = degree[-1].isalpha(), 0
    if roman and suffix == "6":
        raise InvalidInput(
            f"Is {quoted(part[0])} a first inversion or an added sixth? "
            f"Type {degree}/{(_step(degree) + 2) % 7 + 1} or {degree}add6."
        )
    if roman and suffix[-2:] in _FIGURES:
        symbol, lowest = _FIGURES[suffix[-2:]]
        suffix = suffix[:-2] + symbol
    if not roman and re.match("[0-58]", suffix) and not re.match("1[13]", suffix):
        return None
    if not (quality := typed_quality(suffix)):
        return None
    intervals, step = intervals_of(quality), _step(degree)
    if degree[-1].islower() and 4 in intervals:
        intervals = tuple(3 if interval == 4 else interval for interval in intervals)
    elif degree.isdigit() and not suffix and diatonic:
        scale = Key(0, minor).scale
        intervals = tuple((scale[(step + above) % 7] - scale[step]) % 12 for above in (0, 2, 4))
    # V/ii and vii°/V lead to that chord. Any other slash gives the bass.
    if roman and under and under[-1].isalpha() and degree in ("V", "vii") and (minor or under != "VII"):
        root = _semitones(under, minor) + MAJOR_SCALE[step]
        under = None
    else:
        # In minor, a diminished chord on the sixth or seventh degree stands on the raised note.
        root = _semitones(degree, minor and not (step > 4 and {3, 6} <= set(intervals) and degree[0] != "#"))
    bass = _semitones(under, minor) if under else root + intervals[lowest % len(intervals)]
    if under and under[0] not in "b#" and minor and (bass - root) % 12 == 3 and 4 in intervals:
        bass += 1  # V/7 has its own third in the bass
    return Chord(root % 12, quality_of(intervals), (bass - root) % 12)


def _step(degree: str) -> int:
    name = degree.lstrip("b#").lower()
    return int(name) - 1 if name.isdigit() else _ROMAN.index(name)


def _semitones(degree: str, minor: bool) -> int:
    """A flat counts from the major scale, so that in minor bVII and VII are one chord."""
    if degree[0] == "b":
        return MAJOR_SCALE[_step(degree)] - 1
    return Key(0, minor).scale[_step(degree)] + (degree[0] == "#")
