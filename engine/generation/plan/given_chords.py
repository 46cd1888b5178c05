"""The chords that a graft has where they do not simply travel with the tune."""

from collections.abc import Iterator

import numpy as np

from melograft.engine.errors import InvalidInput
from melograft.engine.generation.plan.outline import Outline
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.chart import BarChords, cycled, transposed, triad
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.notes import Ints
from melograft.engine.music.take import ChordSource, Progression

_SECTION_BARS = 4  # less than this is too short to want harmony of its own


# For sections that the content cannot supply: scale degrees from 0, a bar each, which all start away from home.
_CONTRASTS = {
    False: ((3, 4, 2, 5, 3, 0, 1, 4), (5, 3, 0, 4, 5, 3, 1, 4), (3, 0, 3, 0, 5, 1, 3, 4), (1, 4, 0, 5, 1, 3, 4, 4)),
    True: ((5, 6, 2, 0, 5, 3, 6, 4), (3, 6, 2, 5, 3, 0, 5, 6), (2, 6, 3, 0, 5, 2, 3, 4), (5, 2, 6, 0, 5, 3, 4, 4)),
}


def _contrasting(key: Key, bars: int, which: int) -> list[Chord]:
    """A chord a bar for a new section. It ends on the progression's last chord, which leads home."""
    degrees = _CONTRASTS[key.minor][which % len(_CONTRASTS[key.minor])]
    return [triad(key, degrees[bar % len(degrees) if bar < bars - 1 else -1]) for bar in range(bars)]


def given_chart(
    chords: ChordSource | Progression,
    content: Transcript,
    reference: Transcript | None,
    outline: Outline,
    backing: Ints,
    shift: int,
) -> tuple[dict[int, BarChords], Ints]:
    """Every bar's chords, and the backing that go with them."""
    if not isinstance(chords, ChordSource):
        return dict(enumerate(cycled(chords, len(backing), outline.form.first_sung_bar))), backing
    if chords == ChordSource.REFERENCE:
        if reference is None:
            raise InvalidInput("A typed form has no chords; take them from the content, or type them.")
        interval = shift - reference.sheet.harmony.key.major_tonic
        return {bar: transposed(chords, interval) for bar, chords in enumerate(reference.chart)}, backing
    sung = [phrase for phrase in content.sheet.form.phrases if phrase.sung] or content.sheet.form.phrases
    first, stop = sung[0].first_bar, sung[-1].span.stop
    backing = first + (np.arange(len(backing)) - outline.form.first_sung_bar) % (stop - first)
    return {
        bar: transposed(content.chart[source], shift - int(content.shifts[source]))
        for bar, source in enumerate(backing)
    }, backing


def contrasting_chart(
    content: Transcript, outline: Outline, key: Key, rng: np.random.Generator
) -> dict[int, BarChords]:
    """Chords of their own for the new sections that begin after the content has run out, so that they do not drone."""
    left = len(np.unique(tokens.first_equals(content.bars["pitch"][content.sung])))
    is_new = outline.is_new
    precedent, kinship = outline.precedents
    is_variant = (kinship > 0) | outline.sung & ~is_new
    chart: dict[int, BarChords] = {}
    which = int(rng.integers(100))
    for section in _sections(outline, short=left <= _SECTION_BARS):
        bars = [bar for bar in section if is_new[bar]]
        if left <= 0 and len(section) >= _SECTION_BARS and is_variant[section].mean() < 0.6:
            which += 1
            chords = dict(zip(section, _contrasting(key, len(section), which), strict=True))
            chart |= {bar: (chords[bar],) for bar in bars}
        # A variant of an earlier section's bar has that bar's chords.
        for bar in (bar for bar in bars if is_variant[bar] and precedent[bar] < section.start):
            if (first := int(outline.repeats[precedent[bar]])) in chart:
                chart[bar] = chart[first]
            else:
                chart.pop(bar, None)
        left -= len(bars)
    if (last := int(outline.repeats[outline.last])) in chart:
        chart[last] = (triad(key, 0),)
    return {bar: chart[first] for bar, first in enumerate(outline.repeats.tolist()) if first in chart}


def _sections(outline: Outline, short: bool) -> Iterator[range]:
    """The sung phrases; with `short`, for content that lasts no longer, in stretches of four bars."""
    for span in (phrase.span for phrase in outline.form.phrases if phrase.sung):
        cuts = [*span[: max(len(span) - _SECTION_BARS + 1, 1) : _SECTION_BARS if short else len(span)], span.stop]
        yield from map(range, cuts[:-1], cuts[1:], strict=True)
