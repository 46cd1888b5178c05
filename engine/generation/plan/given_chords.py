"""The chords of a graft that are not the network's to write."""

import numpy as np

from melograft.engine.errors import InvalidInput
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.chart import BarChords, cycled, stretches, transposed
from melograft.engine.music.form import Form
from melograft.engine.music.notes import Flags
from melograft.engine.music.take import ChordSource, Progression


def content_chords(content: Transcript, bars: dict[int, int], shift: int) -> dict[int, BarChords]:
    """For bars of the take that have those of the content."""
    return {bar: transposed(content.chart[own], shift - int(content.shifts[own])) for bar, own in bars.items()}


def given_chart(
    chords: ChordSource | Progression, content: Transcript, reference: Transcript | None, form: Form, shift: int
) -> dict[int, BarChords]:
    """Every bar's chords: as typed, the reference's, or the content's in their own order."""
    if not isinstance(chords, ChordSource):
        return dict(enumerate(cycled(chords, form.bar_count, form.first_sung_bar)))
    if chords == ChordSource.REFERENCE:
        if reference is None:
            raise InvalidInput("A typed form has no chords; take them from the content, or type them.")
        interval = shift - reference.sheet.harmony.key.major_tonic
        return {bar: transposed(chords, interval) for bar, chords in enumerate(reference.chart)}
    sung = [phrase for phrase in content.sheet.form.phrases if phrase.sung] or content.sheet.form.phrases
    first, stop = sung[0].first_bar, sung[-1].span.stop
    bars = {bar: first + (bar - form.first_sung_bar) % (stop - first) for bar in range(form.bar_count)}
    return content_chords(content, bars, shift)


def instrumental_bars(content: Transcript, played: Flags) -> dict[int, int]:
    """For the take's bars that are only `played`, those of the content's intro or interlude, or else its opening."""
    count, first = len(content.bars), content.sheet.opening
    usual = content.bars["steps"] == np.median(content.bars["steps"][content.sung])
    playing = content.bars["chords"].any(1) & usual
    interlude = max(_where(playing & ~content.sung), key=lambda bars: min(len(bars), 8), default=range(0))
    if len(interlude) < 2:
        interlude = range(first, min(first + 8, count))
    # Each is counted back from its end, so that it leads into the tune.
    return {bar: interlude[(bar - rest.stop) % len(interlude)] for rest in _where(played) for bar in rest}


def _where(flags: Flags) -> list[range]:
    return [bars for flag, bars in stretches(flags) if flag]
