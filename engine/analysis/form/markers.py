"""Markers that name sections, such as Chorus, or phrases, such as the A' that the app writes."""

import re
from dataclasses import replace

import numpy as np

from melograft.engine.music.form import Phrase, Role
from melograft.engine.music.notes import Floats, Notes
from melograft.engine.music.sections import has_section_markers, is_plain_name
from melograft.engine.music.song import LEAD_IN_MARKER, MELODY_NAME, Song
from melograft.engine.music.typed.section_names import kind_named

CERTAIN = 30.0  # as log odds
_LONGEST_SECTION = 16  # bars; a song whose only marker says Intro is not all intro
_LABEL = re.compile(r"[A-Z]{1,2}'*")


def marker_odds(song: Song, tune: Notes) -> Floats:
    """For each bar, what the markers add to the log odds that a phrase starts there."""
    markers = _by_bar(song)
    odds = np.zeros(song.bar_count)
    if _are_the_apps(song, markers):
        # Each sung phrase has its marker, so no other starts while the tune goes on.
        sung = np.bincount(song.bar_at(tune.onset), minlength=song.bar_count) > 0
        odds[sung & np.append(sung[1:], True)] = -CERTAIN / 3
    odds[list(markers)] = CERTAIN
    return odds


def as_marked(song: Song, spans: list[range], labels: list[str]) -> list[str]:
    """The markers' letters in place of the found ones, if every sung phrase has one."""
    markers = {bar: text for bar, text in _by_bar(song).items() if _LABEL.fullmatch(text)}
    firsts = [span.start for span in spans]
    if list(markers) == [bar for bar, x in zip(firsts, labels, strict=True) if x[0].isupper()]:
        return [markers.get(bar, label) for bar, label in zip(firsts, labels, strict=True)]
    return labels


def marked_roles(song: Song, phrases: tuple[Phrase, ...]) -> dict[int, Role | None]:
    """By first bar, the phrases that a marker such as `Verse 2` names. It holds until the tune stops or starts."""
    markers, roles = _by_bar(song), {}
    kind, opening = None, phrases[0]
    for phrase in phrases:
        if phrase.first_bar in markers:
            kind, opening = kind_named(markers[phrase.first_bar]), phrase
        elif phrase.sung != opening.sung or phrase.first_bar >= opening.first_bar + _LONGEST_SECTION:
            kind = None
        if kind:
            roles[phrase.first_bar] = kind.role
    return roles


def with_marked_names(song: Song, phrases: tuple[Phrase, ...]) -> tuple[Phrase, ...]:
    """A phrase is called what its marker says. A lone marker is more often a title or a credit."""
    markers = _by_bar(song)
    names = {
        bar: text.strip()
        for bar, text in markers.items()
        if text != LEAD_IN_MARKER and not is_plain_name(text.strip()) and (len(markers) > 1 or kind_named(text))
    }
    return tuple(replace(phrase, name=names.get(phrase.first_bar, "")) for phrase in phrases)


def _by_bar(song: Song) -> dict[int, str]:
    """Those on bar lines; none if there are so many that they must be chords or words."""
    if not has_section_markers(song):
        return {}
    bars = {tick: bar for bar, tick in enumerate(song.bar_lines[:-1].tolist())}
    return {bars[tick]: text for tick, text in song.markers if tick in bars}


def _are_the_apps(song: Song, markers: dict[int, str]) -> bool:
    """Another program's Verse may last for several phrases, but it seldom comes with letters or a part named Melody."""
    names = [text for text in markers.values() if text != LEAD_IN_MARKER]
    is_take = len(names) > 1 and song.parts[0].name == MELODY_NAME
    return all(map(is_plain_name, names)) and (is_take or any(map(_LABEL.fullmatch, names)))
