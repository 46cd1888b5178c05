"""What a song's phrases are called, and the markers that say so in a file."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from melograft.engine.music.form import Form, Phrase, Role
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song, Text

SILENT_ROLES = {"i": Role.INTRO, "x": Role.INSTRUMENTAL, "o": Role.OUTRO}
_SHORTEST_SECTION = 8  # bars; a phrase that comes back sooner is the same verse going on
_PLAIN_NAME = re.compile(rf"[A-Z]{{1,2}}'*|[a-z]'*|(?i:{'|'.join(Role)})(?: \d+)?")


class Section(NamedTuple):
    """One phrase, or several that share a name, as the halves of a verse do."""

    name: str
    phrases: tuple[Phrase, ...]

    @property
    def bars(self) -> range:
        return range(self.phrases[0].first_bar, self.phrases[-1].span.stop)


def sections(form: Form) -> list[Section]:
    """A typed name outranks the role, and the role the letter. Verses are numbered where there are several."""
    found: list[Section] = []
    for phrase in form.phrases:
        role = phrase.role or SILENT_ROLES.get(phrase.letter)
        name = phrase.name or (role.capitalize() if role else phrase.label)
        if found and (role or phrase.name) and found[-1].name == name and not _starts_again(found[-1], phrase):
            found[-1] = Section(name, (*found[-1].phrases, phrase))
        else:
            found.append(Section(name, (phrase,)))
    verses = [index for index, section in enumerate(found) if section.name == Role.VERSE.capitalize()]
    for number, index in enumerate(verses if len(verses) > 1 else (), 1):
        found[index] = found[index]._replace(name=f"{found[index].name} {number}")
    return found


def section_names(form: Form) -> list[str]:
    """One for each phrase."""
    return [section.name for section in sections(form) for _ in section.phrases]


def is_plain_name(text: str) -> bool:
    """Whether a phrase would be called that for its letter or role alone."""
    return bool(_PLAIN_NAME.fullmatch(text))


def has_section_markers(song: Song, phrases: Iterable[Phrase] = ()) -> bool:
    """Whether it has so few, beside those on these phrases, that they may name sections and not chords or words."""
    starts = set(song.bar_lines[[phrase.first_bar for phrase in phrases]].tolist())
    return sum(marker.tick not in starts for marker in song.markers) <= 1 + song.bar_count / 2.5


def unmarked(sheet: Sheet) -> Sheet:
    """Only the markers that say something else than a section's name, such as a cue."""
    song = sheet.song
    names = set(section_names(sheet.form))
    others = tuple(
        marker for marker in song.markers if marker.text.strip() not in names and not is_plain_name(marker.text)
    )
    return (
        replace(sheet, song=replace(song, markers=others)) if has_section_markers(song, sheet.form.phrases) else sheet
    )


def marked(sheet: Sheet) -> Sheet:
    """With each phrase's name as a marker on its first bar line."""
    song, phrases = sheet.song, sheet.form.phrases
    if not has_section_markers(song, phrases):
        return sheet
    names = section_names(sheet.form)
    own = (Text(int(song.bar_lines[phrase.first_bar]), name) for phrase, name in zip(phrases, names, strict=True))
    markers = sorted([*unmarked(sheet).song.markers, *list(own)[song.lead_in :]], key=lambda marker: marker.tick)
    return replace(sheet, song=replace(song, markers=tuple(markers)))


def _starts_again(section: Section, phrase: Phrase) -> bool:
    opening = section.phrases[0]
    is_copy = bool(phrase.link) and any(phrase.link == each.link for each in section.phrases)
    return is_copy or phrase.letter == opening.letter and len(section.bars) >= _SHORTEST_SECTION
