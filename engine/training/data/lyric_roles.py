"""Roles for a song's phrases, told by its lyrics (model-labelled).

A section whose words come back with it is a chorus, and one whose tune comes back with new words is a verse.
"""

import re
from collections import Counter

from melograft.engine.music.form import Phrase, Role
from melograft.engine.music.sheet import Sheet

_RUN, _FEWEST_RUNS = 5, 8  # words are compared as runs of letters, since files split their syllables as they like
_SAME_WORDS, _NEW_WORDS = 0.5, 0.3


def lyric_roles(sheet: Sheet) -> tuple[Role | None, ...]:
    """One for each phrase, and None where the words do not tell."""
    phrases = sheet.form.phrases
    words = {phrase: runs for phrase in phrases if phrase.sung and len(runs := _runs(sheet, phrase)) >= _FEWEST_RUNS}
    by_letter = _by_returns(words)
    if not {Role.VERSE, Role.CHORUS} <= set(by_letter.values()):  # an AABA song has verses, but its B is no chorus
        by_letter = {letter: role for letter, role in by_letter.items() if role == Role.VERSE}
    order = [phrase.letter for phrase in words]
    roles = {letter: _in_context(letter, order, by_letter) for letter in order}
    sung = [index for index, phrase in enumerate(phrases) if phrase.sung] or [0]

    def role(index: int, phrase: Phrase) -> Role | None:
        if phrase.sung:
            return roles.get(phrase.letter)
        return Role.INTRO if index < sung[0] else Role.OUTRO if index > sung[-1] else Role.INSTRUMENTAL

    return tuple(role(index, phrase) for index, phrase in enumerate(phrases))


def _runs(sheet: Sheet, phrase: Phrase) -> frozenset[str]:
    start, end = sheet.song.bar_lines[[phrase.first_bar, phrase.span.stop]]
    text = re.sub(r"[\W\d_]", "", "".join(text for tick, text in sheet.song.lyrics if start <= tick < end)).lower()
    return frozenset(text[at : at + _RUN] for at in range(len(text) - _RUN + 1))


def _by_returns(words: dict[Phrase, frozenset[str]]) -> dict[str, Role]:
    """Of the letters that come back: those whose words mostly do too, and those whose words seldom do."""
    again: dict[str, list[float]] = {}
    earlier: dict[str, frozenset[str]] = {}
    for phrase, runs in words.items():
        heard = earlier.get(phrase.letter)
        if heard:
            again.setdefault(phrase.letter, []).append(len(runs & heard) / min(len(runs), len(heard)))
        earlier[phrase.letter] = runs.union(heard or ())
    shares = {letter: sum(found) / len(found) for letter, found in again.items()}
    # A verse may be sung twice over, but then another has had new words.
    first = next(iter(words)).letter if words else None
    return {
        letter: Role.CHORUS
        if share >= _SAME_WORDS and not (letter == first and min(again[letter]) < 0.15)
        else Role.VERSE
        for letter, share in shares.items()
        if share >= _SAME_WORDS or min(again[letter]) < _NEW_WORDS
    }


def _in_context(letter: str, order: list[str], by_letter: dict[str, Role]) -> Role | None:
    """A pre-chorus always stands between a verse and a chorus. A bridge is new after a chorus, and leads back."""
    turns = [this for this, before in zip(order, [None, *order], strict=False) if this != before]
    around = [None, *turns, None]
    neighbours = [(around[at], around[at + 2]) for at, this in enumerate(turns) if this == letter]
    roles = Counter((by_letter.get(before or ""), by_letter.get(after or "")) for before, after in neighbours)
    own, first = by_letter.get(letter), turns.index(letter)
    if own == Role.VERSE and first and 2 * roles[Role.VERSE, Role.CHORUS] > len(neighbours):
        return Role.PRE_CHORUS
    if len(neighbours) == 1 and first >= 3 and any(later in turns[:first] for later in turns[first + 1 :]):
        return Role.BRIDGE if Role.CHORUS in map(by_letter.get, turns[:first]) else own
    return own
