"""Markers that name sections, such as Chorus, or phrases, such as the A' that the app writes."""

import re

import numpy as np

from melograft.engine.music.form import Phrase, Role
from melograft.engine.music.notes import Floats, Notes
from melograft.engine.music.song import Song
from melograft.engine.music.typed.section_names import KINDS, with_joined_names

CERTAIN = 30.0  # as log odds
_LONGEST_SECTION = 16  # bars; a song whose only marker says Intro is not all intro
_NAME = re.compile(r"\W*([a-z]+)[\W\d_]*")
_LABEL = re.compile(r"[A-Z]{1,2}'*")


def marker_odds(song: Song, tune: Notes) -> Floats:
    """For each bar, what the markers add to the log odds that a phrase starts there."""
    markers = _by_bar(song)
    odds = np.zeros(song.bar_count)
    if _are_labels(markers):
        # Each sung phrase has its marker, so no other starts while the tune goes on.
        sung = np.bincount(song.bar_at(tune.onset), minlength=song.bar_count) > 0
        odds[sung & np.append(sung[1:], True)] = -CERTAIN / 3
    odds[list(markers)] = CERTAIN
    return odds


def as_marked(song: Song, spans: list[range], labels: list[str]) -> list[str]:
    """The markers' letters in place of the found ones, if every sung phrase has one."""
    markers = _by_bar(song)
    firsts = [span.start for span in spans]
    if _are_labels(markers) and list(markers) == [bar for bar, x in zip(firsts, labels, strict=True) if x[0].isupper()]:
        return [markers.get(bar, label) for bar, label in zip(firsts, labels, strict=True)]
    return labels


def marked_roles(song: Song, phrases: tuple[Phrase, ...]) -> dict[int, Role | None]:
    """By first bar, the phrases that a marker such as `Verse 2` names. It holds until the tune stops or starts."""
    markers, roles = _by_bar(song), {}
    kind, opening = None, phrases[0]
    for phrase in phrases:
        if phrase.first_bar in markers:
            name = _NAME.fullmatch(with_joined_names(markers[phrase.first_bar][:80]).lower())
            kind, opening = KINDS.get(name[1]) if name else None, phrase
        elif phrase.sung != opening.sung or phrase.first_bar >= opening.first_bar + _LONGEST_SECTION:
            kind = None
        if kind:
            roles[phrase.first_bar] = kind.role
    return roles


def _by_bar(song: Song) -> dict[int, str]:
    """Those on bar lines; none if there are so many that they must be chords or words."""
    if len(song.markers) > 1 + song.bar_count / 2.5:
        return {}
    bars = {tick: bar for bar, tick in enumerate(song.bar_lines[:-1].tolist())}
    return {bars[tick]: text for tick, text in song.markers if tick in bars}


def _are_labels(markers: dict[int, str]) -> bool:
    return bool(markers) and all(map(_LABEL.fullmatch, markers.values()))
