"""Typed pitches, and ranges of pitches and of bars."""

import re

from melograft.engine.errors import InvalidInput
from melograft.engine.music.typed.note_names import LETTER, letter_semitones, with_signs
from melograft.engine.music.typed.text import quoted, tidied

_UP_TO = r" ?(?:-{1,2}>?|\.{2,3}|[:~→]|(?i:to|up to|through|thru|until)) ?"
_BAR = r"(?i:(?:bars?|measures?|mm?\.?|bb?\.):? ?)?([0-9]{1,5})"
_LOWEST_ON_A_PIANO = 21
_VOICES = {
    "soprano": "C4-A5",
    "mezzo": "A3-F5",
    "mezzo-soprano": "A3-F5",
    "alto": "F3-D5",
    "tenor": "C3-A4",
    "baritone": "A2-F4",
    "bass": "E2-C4",
}


def parse_pitch(text: str) -> int:
    """A name with its octave, where middle C is `C4`, or a MIDI note number."""
    typed = re.fullmatch(rf"({LETTER}) ?(-1|[0-9])|([0-9]{{1,3}})", with_signs(tidied(text)))
    if typed and 0 <= (pitch := int(typed[3] or letter_semitones(typed[1]) + 12 * (int(typed[2]) + 1))) <= 127:
        return pitch
    raise InvalidInput(f"{quoted(text)} is not a pitch. Type one from C-1 to G9, such as A3; middle C is C4.")


def parse_pitch_range(text: str) -> tuple[int, int]:
    """`A3-D5`, `C4-5`, `57-74` or `alto`, as its lowest and highest pitch."""
    typed = re.sub(r"(?i)^from |\.$", "", with_signs(tidied(text)))
    typed = re.sub("(?i)middle c", "C4", _VOICES.get(typed.lower(), typed))
    pitch = rf"(?:({LETTER}) ?)?((?<![0-9 -])-1|[0-9]+)"
    if not (ends := re.fullmatch(rf"{pitch}(?:{_UP_TO}| ?[,;/] ?| |(?=[A-Ha-h])){pitch}", typed)):
        raise InvalidInput(f"{quoted(text)} is not a pitch range. Type both ends with their octaves, such as A3-D5.")
    first_name, first, last_name, last = ends.groups("")
    if first_name and not last_name and len(last) == 1:
        last_name = first_name
    lowest, highest = sorted((parse_pitch(first_name + first), parse_pitch(last_name + last)))
    # Beside a name, or with no playable note in the range, a small number is hardly a MIDI note.
    numbers = [int(number) for name, number in ((first_name, first), (last_name, last)) if not name]
    if numbers and max(numbers) < _LOWEST_ON_A_PIANO:
        raise InvalidInput(
            f"In {quoted(text)}, is {numbers[-1]} an octave or a MIDI note? Name both ends, as in A3-D5."
        )
    return lowest, highest


def parse_bars(text: str) -> range:
    """`9-16` or `9`, counted from 1 and with both ends, as a range counted from 0."""
    ends = re.fullmatch(rf"(?i:from )?{_BAR}(?:{_UP_TO}{_BAR})?\.?", tidied(text))
    if not ends or not int(ends[1]):
        raise InvalidInput(
            f"{quoted(text)} is not a range of bars. Type its first and last bar, such as 9-16; bars count from 1."
        )
    if int(ends[2] or ends[1]) < int(ends[1]):
        raise InvalidInput(f"{quoted(text)} is not a range of bars: it ends before it starts.")
    return range(int(ends[1]) - 1, int(ends[2] or ends[1]))
