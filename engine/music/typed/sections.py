"""Typed forms: each section's letter, length and role."""

import re
from dataclasses import replace
from string import ascii_uppercase

from melograft.engine.errors import InvalidInput
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.forms import BUILT_IN_FORMS, form_of_sections
from melograft.engine.music.sections import SILENT_ROLES
from melograft.engine.music.typed.section_lists import Section, sections_of
from melograft.engine.music.typed.section_names import Kind
from melograft.engine.music.typed.text import TIMES, check_length, quoted, tidied_lines, times_in

SUNG_BARS, SILENT_BARS = 8, 4
_SHORTEST_LENGTH = 4  # a smaller number may count a section instead
_TEXTBOOK_NAMES = {"strophic": "AAA", "binary": "AABB", "ternary": "ABA", "rondo": "ABACA", "32bar": "AABA"}


def parse_form(text: str) -> Form:
    """A built-in form's name, or sections in order: `AABA`, `i4 A8 A'8 B4`, `intro verse chorus x2`, `V PC C`."""
    lines = tidied_lines(text)
    if form := _named_form(" ".join(lines)):
        return form
    sections = sections_of(lines)
    numbered, letters = _numbered_names(sections), _letters(sections)
    labels, lengths, roles = list[str](), [], []
    had: dict[Kind | str, int] = {}  # a section that returns with no length is as long as it was
    for section in sections:
        letter = letters[section.name]
        bars = section.number if section.bars is None and section.name not in numbered else section.bars
        if bars == 0:
            raise InvalidInput(f"Section {len(labels) + 1} of the form has no bars.")
        labels.append(letter + section.primes)
        had[section.name] = bars or had.get(section.name, SILENT_BARS if letter.islower() else SUNG_BARS)
        lengths.append(had[section.name])
        roles.append(section.name.role if isinstance(section.name, Kind) else SILENT_ROLES.get(letter))
    check_length(sum(lengths))
    if all(label[0].islower() for label in labels):
        raise InvalidInput(f"The form {quoted(text)} has no section with a tune. Add one, such as A8.")
    form = form_of_sections(zip(labels, lengths, strict=True), roles)
    return replace(form, phrases=tuple(map(_with_name, form.phrases, sections, strict=True)))


def _with_name(phrase: Phrase, section: Section) -> Phrase:
    """A refrain or a coda is called that, and not by its role."""
    kind = section.name
    return replace(phrase, name=kind.name.capitalize()) if isinstance(kind, Kind) and kind.name != kind.role else phrase


def _named_form(typed: str) -> Form | None:
    """With a count, as in `blues x3`, the whole form comes that often."""
    counted = re.fullmatch(rf"(.*) \(?({TIMES})\)?", typed)
    name = _bare_name(counted[1] if counted else typed)
    forms = {_bare_name(title): form for title, form in BUILT_IN_FORMS.items()}
    form = parse_form(_TEXTBOOK_NAMES[name]) if name in _TEXTBOOK_NAMES else forms.get(name)
    if not form or not counted:
        return form
    check_length(form.bar_count * times_in(counted[2]))
    phrases = form.phrases * times_in(counted[2])
    whole = form_of_sections(((x.label, x.bars) for x in phrases), [x.role for x in phrases])
    return replace(whole, echoes=(*form.echoes, *(echo for echo in whole.echoes if echo.bar >= form.bar_count)))


def _bare_name(name: str) -> str:
    bare = re.sub(r"(?:song)?(?:form|structure)?\.?$", "", re.sub("[ -]", "", name.lower().replace("&", "and")))
    return re.sub(r"^(?:12|twelve)bars?(?:blues)?$", "blues", bare)


def _letters(sections: list[Section]) -> dict[Kind | str, str]:
    """A typed letter stays, and each name takes the next free one. Small letters have no tune."""
    typed = {section.name for section in sections if isinstance(section.name, str)}
    free = (letter for letter in ascii_uppercase if not {letter, letter.lower()} & typed)
    letters: dict[Kind | str, str] = {}
    for section in sections:
        if (name := section.name) in letters:
            continue
        if isinstance(name, Kind):
            letters[name] = name.silent_letter or next(free, "Z")
        elif name in "IO" and not {chr(ord(name) - 1), chr(ord(name) - 1).lower()} & typed:
            letters[name] = name.lower()  # an intro or outro, unless the alphabet has come that far
        else:
            with_length = any(map(str.isupper, typed)) and (section.number or section.bars)
            letters[name] = name if name in SILENT_ROLES or with_length else name.upper()
    return letters


def _numbered_names(sections: list[Section]) -> set[Kind | str]:
    """The names whose numbers count them, as in `verse 1, chorus, verse 2`. Any other number is a length."""
    numbers: dict[Kind | str, list[int]] = {}
    for section in sections:
        if section.number is not None and section.number not in numbers.setdefault(section.name, []):
            numbers[section.name].append(section.number)
    plainly = {name for name, seen in numbers.items() if _counts_plainly(name, seen, sections)}
    rest = {name: seen for name, seen in numbers.items() if name not in plainly}
    has_lengths = any(max(seen) >= _SHORTEST_LENGTH for seen in rest.values())
    all_first = len(sections) > 1 and all(seen == [1] for seen in numbers.values())
    numbered = set(plainly)
    for name, seen in rest.items():
        is_word = isinstance(name, Kind)
        is_sung = _is_sung_word(name) or isinstance(name, str) and name.lower() not in SILENT_ROLES
        if seen == [1] and (plainly and is_word or is_sung and (plainly or all_first)):
            numbered.add(name)
        elif is_sung and 0 < min(seen) < _SHORTEST_LENGTH:
            if is_word and not has_lengths:
                numbered.add(name)
            elif plainly or is_word and 1 in seen:
                typed = f"{name.name} {min(seen)}" if isinstance(name, Kind) else f"{name}{min(seen)}"
                raise InvalidInput(f"Does {typed} count the section or its bars? Drop the number, or add 'bars' to it.")
    return numbered


def _counts_plainly(name: Kind | str, numbers: list[int], sections: list[Section]) -> bool:
    """Whether they go up one by one, or stand beside a length. Nor does a verse or a chorus last one bar."""
    own = [section for section in sections if section.name == name]
    if any(section.number is not None and section.bars is not None for section in own):
        return True
    if _is_sung_word(name) and 1 in numbers:
        return max(numbers) < SUNG_BARS
    turns = [1] * (own[0].number is None and 1 not in numbers) + numbers
    first = turns[0] if _is_sung_word(name) and turns[0] < _SHORTEST_LENGTH else 1
    return len(turns) > 1 and turns == list(range(first, first + len(turns)))


def _is_sung_word(name: Kind | str) -> bool:
    return isinstance(name, Kind) and not name.silent_letter
