"""Other ways to graft, and the product with a part taken out. Each gives a tune as `measures` reads it."""

from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np

from melograft.engine.generation.graft import Graft, graft
from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.generation.vae.trained import trained_vae
from melograft.engine.generation.writing.layout import Layout
from melograft.engine.generation.writing.writer import write
from melograft.engine.music.take import Brief
from tests.benchmarks.generator.measures import aligned, form, motif, tune_of
from tests.benchmarks.generator.paper_models import HOLD, SIXTEENTH


def product(content, reference):
    return tune_of(transcribe(next(graft(content, reference, seed=1)).sheet).bars)


def cut_and_paste(content, reference):
    """The content's bars in order, repeated wherever the reference repeats one."""
    ours, theirs = (tune_of(transcribe(sheet).bars) for sheet in (content, reference))
    ours, distinct = [bar for bar in ours if bar], list(dict.fromkeys(filter(None, theirs)))
    return [ours[distinct.index(bar) % len(ours)] if bar else () for bar in theirs]


def searched(content, reference):
    """No model: half bars are spliced to raise this benchmark's own form and motif scores."""
    ours, theirs = (tune_of(transcribe(sheet).bars) for sheet in (content, reference))
    early, late = ({tuple(note for note in bar if (note[0] < 24) == side) for bar in ours} for side in (True, False))
    splices = sorted(filter(None, (a + b for a in early for b in late)))
    take, likeness = cut_and_paste(content, reference), cache(aligned)
    for bar in list(dict.fromkeys(filter(None, theirs)))[1:] * 2:
        options = ([new if model == bar else old for old, model in zip(take, theirs, strict=True)] for new in splices)
        take = max(options, key=lambda option: form(option, theirs, likeness) + motif(option, ours, likeness))
    return take


def swapped(baseline, cases):
    """The paper's model takes all the cases as one batch."""
    batches = (np.array([transcribe(sheet).bars for sheet in sheets]) for sheets in zip(*cases, strict=True))
    takes = iter(baseline.swap(*batches))

    def swap(content, reference):
        written = next(takes)
        return [tuple((SIXTEENTH * i, int(x)) for i, x in enumerate(bar) if 0 < x < HOLD) for bar in written]

    return swap


def unranked(content, reference, closeness=0.9):
    """One draw a bar, from the content in its own order and with no rule for repeats: the network alone."""
    plan = Graft.of(trained_vae(), content, reference, Brief()).plan
    bars, sung = np.arange(len(plan.bars)), np.flatnonzero(plan.content["pitch"].any(1))
    outline = replace(plan.outline, repeats=bars)
    plan = replace(plan, outline=outline, closeness=np.full(len(bars), closeness), quotes=frozenset())
    with patch.object(Layout, "best", lambda _, bar, count: (np.full((1, 1, 2), sung[bar % len(sung)]), None)):
        return tune_of(next(write(trained_vae(), plan, range(1, 2), draws=1))[2].bars)


def laid_out(content, reference):
    """The same, from the bars of the content that the layout picks."""
    plan = Graft.of(trained_vae(), content, reference, Brief()).plan
    return tune_of(next(write(trained_vae(), plan, range(1, 2), draws=1))[2].bars)
