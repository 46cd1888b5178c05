"""A tune between two others, decoded from codes that lie between theirs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from melograft.engine.errors import InvalidInput
from melograft.engine.generation.plan.request import checked_brief, checked_sheet
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import chord_codes
from melograft.engine.generation.tokens.transcript import sung_transcript
from melograft.engine.generation.vae.trained import trained_vae
from melograft.engine.generation.vary import Variation
from melograft.engine.generation.writing.writer import write
from melograft.engine.music.chart import fitted, transposed
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Brief, ChordSource, Locks, Take


def blend(
    sheet: Sheet, other: Sheet, amount: float, brief: Brief = Brief(), seed: int = 0, count: int = 1
) -> Iterator[Take]:
    """Takes in `sheet`'s bars and key. At 0 they have its tune, and at 1 the other's, bar for bar from each opening.

    The chords are those of the nearer tune, unless the brief has others.
    """
    brief = checked_brief(brief)
    if not 0 <= amount <= 1:
        raise InvalidInput(f"A blend runs from 0 to 1, so it cannot be {amount}.")
    if brief.chords == ChordSource.NEW:
        raise InvalidInput("A blend has the chords of the nearer tune. Blend first, and then ask for new chords.")
    job = Variation.of(trained_vae(), checked_sheet(sheet), replace(brief, freedom=1), Locks(), None)
    plan, theirs, chart = job.plan, sung_transcript(checked_sheet(other)), job.chart
    own = np.arange(len(plan.bars))
    length = max(int(np.flatnonzero(theirs.sung)[-1]) + 1 - other.opening, 1)
    beside = np.minimum(other.opening + (own - sheet.opening) % length, len(theirs.bars) - 1)
    # Where either tune rests, and in a pickup, there is nothing to blend with.
    paired = theirs.sung[beside] & plan.outline.sung & (own >= sheet.opening)
    partners, bars = np.where(paired, theirs.bars[beside], plan.content), plan.bars.copy()
    if amount > 0.5 and isinstance(brief.chords, ChordSource):
        moved = (
            transposed(theirs.chart[bar], int(shift - theirs.shifts[bar]))
            for bar, shift in zip(beside, job.shifts, strict=True)
        )
        fitting = map(fitted, moved, bars["steps"].tolist(), strict=True)
        chart = tuple(new if pair else old for new, old, pair in zip(fitting, chart, paired, strict=True))
        bars["chords"] = list(map(chord_codes, chart, (job.shifts % 12).tolist(), strict=True))
    outline = plan.outline.parted(tokens.first_equals(partners["pitch"]))
    outline = replace(outline, kinships=None, gaps=outline.gaps * np.nan, closes=outline.closes & False)
    limits = [replace(each, closing=each.closing | True) for each in plan.limits]
    plan = replace(plan, outline=outline, bars=bars, limits=limits, closeness=own * 0 + 1.0, blend=(partners, amount))
    for each in write(trained_vae(), plan, range(seed, seed + count)):
        yield replace(job, plan=plan, chart=chart).take(*each)
