"""A caller's request, checked. Text in it means what it does on the command line."""

from dataclasses import replace

from melograft.engine.errors import InvalidInput
from melograft.engine.generation.plan.key import check_chords_suit
from melograft.engine.music.form import Form
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Numerals, Pattern, Progression
from melograft.engine.music.typed import parse_chords, parse_form, parse_key, parse_pitch_range


def checked_sheet(sheet: object) -> Sheet:
    if not isinstance(sheet, Sheet):
        raise InvalidInput(f"A take is made from what `analyse` returns, not from a {type(sheet).__name__}.")
    return sheet


def checked_reference(reference: Sheet | Form | str) -> Sheet | Form:
    if isinstance(reference, str):
        return parse_form(reference)
    return reference if isinstance(reference, Form) else checked_sheet(reference)


def checked_brief(brief: Brief) -> Brief:
    if not 0 <= brief.freedom <= 1:
        raise InvalidInput(f"Freedom runs from 0 to 1, so it cannot be {brief.freedom}.")
    if brief.pattern not in Pattern:
        raise InvalidInput(f"There is no pattern {brief.pattern!r}. Choose from {', '.join(Pattern)}.")
    if not brief.chords:
        raise InvalidInput("The brief's chords are empty. Type some, or leave them out.")
    if brief.band and brief.pattern != Pattern.AUTO:
        raise InvalidInput("A take has one band: borrow a song's, or choose a pattern.")
    for shape in (brief.shape, *(shape for _, shape in brief.section_shapes)):
        if not all(-1 <= amount <= 1 for amount in shape):
            raise InvalidInput(f"Each part of a shape runs from -1 to 1, so it cannot be {tuple(shape)}.")
    chords, key, pitches = brief.chords, brief.key, brief.pitch_range
    brief = replace(
        brief,
        chords=chords_or_source(chords) if isinstance(chords, str) else chords,
        key=parse_key(key) if isinstance(key, str) else key,
        pitch_range=parse_pitch_range(pitches) if isinstance(pitches, str) else pitches,
        pattern=Pattern(brief.pattern),
        band=brief.band and checked_sheet(brief.band),
    )
    if brief.key and isinstance(brief.chords, tuple):
        check_chords_suit(brief.chords, brief.key)
    return brief


def chords_or_source(typed: str) -> ChordSource | Progression | Numerals:
    return ChordSource(typed.lower()) if typed.lower() in ChordSource else parse_chords(typed)
