"""Typed controls for a take: `higher, busier`, or for one section, `chorus: much higher, steps`."""

import re

from melograft.engine.errors import InvalidInput
from melograft.engine.music.take import Shape

# For each of a shape's fields, the word for less of it and the word for more.
SHAPE_WORDS = {
    "height": ("lower", "higher"),
    "density": ("sparser", "busier"),
    "leaps": ("steps", "leaps"),
    "richness": ("plainer", "richer"),
}
_FIELDS = {
    word: (field, sign) for field, words in SHAPE_WORDS.items() for word, sign in zip(words, (-1, 1), strict=True)
}
_AMOUNTS = {"a little": 0.3, None: 0.6, "more": 0.6, "much": 1.0}
_WISH = re.compile(rf"(?:(a little|much|more) )?({'|'.join(_FIELDS)})(?: chords)?(?: ([0-9]*\.?[0-9]+))?")


def parse_shape(text: str) -> tuple[str | None, Shape]:
    """The section that is named, if any, and its shape."""
    section, _, wishes = text.rpartition(":")
    wishes = " ".join(re.sub(r"[,;]|\band\b", " ", wishes.lower()).split())
    if (rest := _WISH.sub("", wishes).strip()) or not wishes:
        pairs = ", ".join(" or ".join(words) for words in SHAPE_WORDS.values())
        raise InvalidInput(f"{rest[:40]!r} is not a shape. Choose from {pairs}.")
    amounts: dict[str, float] = {}
    for match in _WISH.finditer(wishes):
        (field, sign), amount = _FIELDS[match[2]], float(match[3] or _AMOUNTS[match[1]])
        if field in amounts:
            raise InvalidInput(f"Ask once for {' or '.join(SHAPE_WORDS[field])}, not twice.")
        if amount > 1:
            raise InvalidInput(f"An amount runs from 0 to 1, so {match[2]} cannot have {amount:g}.")
        amounts[field] = sign * amount
    return section.strip() or None, Shape(**amounts)
