"""A song's words. In `Song.lyrics` a hyphen after a syllable carries its word on, and a line feed ends a line."""

from collections.abc import Iterable
from typing import NamedTuple

from melograft.engine.music.song import Text


class Syllable(NamedTuple):
    tick: int
    text: str
    joined: bool = False  # to the next one, in one word
    ends_line: bool = False


def syllables_of(lyrics: Iterable[Text]) -> list[Syllable]:
    found = []
    for tick, text in lyrics:
        marked = text.strip()
        if bare := marked.removesuffix("-").strip():
            found.append(Syllable(tick, bare, marked.endswith("-"), text.endswith("\n")))
    return found


def lyrics_of(syllables: Iterable[Syllable]) -> tuple[Text, ...]:
    return tuple(Text(tick, text + "-" * joined + "\n" * ends_line) for tick, text, joined, ends_line in syllables)
