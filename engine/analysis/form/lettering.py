"""Letters for phrases: the same for the same music, with primes for variants, in lower case where nobody sings."""

import math
from operator import itemgetter
from string import ascii_uppercase

import numpy as np

from melograft.engine.analysis.form.phrase_features import BarViews
from melograft.engine.music.notes import Floats

RELATED, SAME = 0.55, 0.88
FADE = 0.75  # each bar counts this much of the one before it
MOST_PRIMES = 2
REMEMBERED = 40  # how many different phrases a new one is compared with


def letter_phrases(spans: list[range], sung: list[bool], views: BarViews) -> list[str]:
    if not any(sung):
        return [label.lower() for label in _by_likeness(spans, views.chords, related=0.8, same=0.95)]
    vectors = np.hstack(
        [0.3**0.5 * views.notes, 0.4**0.5 * views.lines, 0.1**0.5 * views.rhythms, 0.2**0.5 * views.chords]
    )
    letters = iter(_by_likeness([span for span, tune in zip(spans, sung, strict=True) if tune], vectors, RELATED, SAME))
    first, last = np.flatnonzero(sung)[[0, -1]]
    return [next(letters) if tune else "i" if n < first else "o" if n > last else "x" for n, tune in enumerate(sung)]


def _by_likeness(spans: list[range], vectors: Floats, related: float, same: float) -> list[str]:
    known: list[tuple[Floats, str]] = []
    variants: dict[str, int] = {}
    labels = []
    for span in spans:
        bars = vectors[span.start : span.stop]
        rivals = [(*_likeness(bars, other), name) for other, name in known[-REMEMBERED:]] or [(0, 0, "")]
        _, whole, label = max(rivals, key=itemgetter(1))
        if whole < same:
            opening, _, label = max(rivals)
            letter = label.rstrip("'") if opening >= related else _nth_letter(len(variants))
            variants[letter] = variants.get(letter, -1) + 1
            label = letter + "'" * min(variants[letter], MOST_PRIMES)
            known.append((bars, label))
        labels.append(label)
    return labels


def _likeness(one: Floats, other: Floats) -> tuple[float, float]:
    """Two cosines. One weighs the opening most, since a phrase is known by it, and allows a start one bar off.

    The other is over the whole of both, and tells a repeat from a variant.
    """
    matches, sizes = one @ other.T, ((one**2).sum(1), (other**2).sum(1))

    def cosine(fade: float, shift: int) -> float:
        rows = matches.diagonal(shift), sizes[0][max(-shift, 0) :], sizes[1][max(shift, 0) :]
        shared, first, second = (float(row @ fade ** np.arange(len(row))) for row in rows)
        return shared / max(math.sqrt(first * second), 1e-6)

    return max(cosine(FADE, 0), 0.9 * cosine(FADE, 1), 0.9 * cosine(FADE, -1)), cosine(1, 0)


def _nth_letter(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    return (_nth_letter(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]
