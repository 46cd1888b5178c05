"""The chords that a graft has where they do not simply travel with the tune."""

from collections.abc import Iterator

import numpy as np

from melograft.engine.errors import InvalidInput
from melograft.engine.generation import bars as tokens
from melograft.engine.generation.chart import BarChords, contrasting, cycled, transposed, triad
from melograft.engine.generation.outline import Outline
from melograft.engine.generation.score import Score
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Ints
from melograft.engine.music.take import ChordSource, Progression

_SECTION_BARS = 4  # less than this is too short to want harmony of its own


def given_chart(
    chords: ChordSource | Progression,
    content: Score,
    reference: Score | None,
    outline: Outline,
    homes: Ints,
    shift: int,
) -> tuple[dict[int, BarChords], Ints]:
    """Every bar's chords, and the homes that go with them."""
    if not isinstance(chords, ChordSource):
        return dict(enumerate(cycled(chords, len(homes), outline.form.first_sung_bar))), homes
    if chords == ChordSource.REFERENCE:
        if reference is None:
            raise InvalidInput("A typed form has no chords; take them from the content, or type them.")
        interval = shift - reference.sheet.harmony.key.major_tonic
        return {bar: transposed(chords, interval) for bar, chords in enumerate(reference.chart)}, homes
    sung = [phrase for phrase in content.sheet.form.phrases if phrase.sung] or content.sheet.form.phrases
    first, stop = sung[0].first_bar, sung[-1].span.stop
    homes = first + (np.arange(len(homes)) - outline.form.first_sung_bar) % (stop - first)
    return {
        bar: transposed(content.chart[home], shift - int(content.shifts[home])) for bar, home in enumerate(homes)
    }, homes


def contrasting_chart(content: Score, outline: Outline, key: Key, rng: np.random.Generator) -> dict[int, BarChords]:
    """Chords of their own for the new sections that begin after the content has run out, so that they do not drone."""
    left = len(np.unique(tokens.first_equals(content.bars["pitch"][content.sung])))
    is_new = outline.is_new
    model, kinship = outline.models
    is_variant = (kinship > 0) | outline.sung & ~is_new
    chart: dict[int, BarChords] = {}
    which = int(rng.integers(100))
    for section in _sections(outline, short=left <= _SECTION_BARS):
        bars = [bar for bar in section if is_new[bar]]
        if left <= 0 and len(section) >= _SECTION_BARS and is_variant[section].mean() < 0.6:
            which += 1
            chords = dict(zip(section, contrasting(key, len(section), which), strict=True))
            chart |= {bar: (chords[bar],) for bar in bars}
        # A variant of an earlier section's bar has that bar's chords.
        for bar in (bar for bar in bars if is_variant[bar] and model[bar] < section.start):
            if (first := int(outline.repeats[model[bar]])) in chart:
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
