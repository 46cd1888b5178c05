"""Forms that come from no song: lettered sections with the echoes that their letters imply, and the textbook ones."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest

from melograft.engine.music.form import Echo, Form, Phrase, Relation, Role

_ENDING_BARS = 2


def form_of_sections(sections: Iterable[tuple[str, int]], roles: Iterable[Role | None] = ()) -> Form:
    """From labels and lengths in bars. A label that returns is repeated; with a new prime, its ending varies."""
    phrases: list[Phrase] = []
    echoes: list[Echo] = []
    for (label, bars), role in zip_longest(sections, roles):
        phrase = Phrase(phrases[-1].span.stop if phrases else 0, bars, label, role=role)
        kin = [earlier for earlier in phrases if earlier.letter == phrase.letter]
        if kin and phrase.sung:
            echoes += _echoes(phrase, max(kin, key=lambda earlier: (earlier.label == label, earlier.bars)))
        phrases.append(phrase)
    return Form(tuple(phrases), tuple(echoes))


def _echoes(phrase: Phrase, model: Phrase) -> Iterator[Echo]:
    shared = min(phrase.bars, model.bars)
    repeated = shared if phrase.label == model.label else max(shared - _ENDING_BARS, shared // 2)
    for offset in range(shared):
        relation = Relation.REPEAT if offset < repeated else Relation.VARIATION
        yield Echo(phrase.first_bar + offset, model.first_bar + offset, relation)


def _even(labels: str, bars: int, roles: Iterable[Role] = ()) -> Form:
    return form_of_sections(((label, bars) for label in labels.split()), roles)


# A two-bar idea and its sequence; then a fragment of it, that fragment's sequence, and two new bars of cadence.
_SENTENCE_ECHOES = (
    Echo(2, 0, Relation.SEQUENCE),
    Echo(3, 1, Relation.SEQUENCE),
    Echo(4, 0, Relation.VARIATION),
    Echo(5, 4, Relation.SEQUENCE),
)
_VERSE_AND_CHORUS = (Role.VERSE, Role.CHORUS)

BUILT_IN_FORMS: dict[str, Form] = {
    "AABA": _even("A A B A", 8),
    "ABAC": _even("A B A C", 8),
    "Period": _even("A A'", 4),
    "Sentence": replace(_even("A B", 4), echoes=_SENTENCE_ECHOES),
    "12-bar blues": _even("A A' B", 4),
    "Verse and chorus": _even("A B A B", 8, _VERSE_AND_CHORUS * 2),
    "Pop": _even("A B A B C B", 8, (*_VERSE_AND_CHORUS * 2, Role.BRIDGE, Role.CHORUS)),
}
