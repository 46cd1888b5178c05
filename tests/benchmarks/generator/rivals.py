"""Other ways to graft, and the product with a part taken out. Each gives a tune as `measures` reads it."""

from dataclasses import replace
from functools import cache

import numpy as np
import torch

from melograft.engine.generation.graft import Graft
from melograft.engine.generation.search.writer import Writer
from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.generation.vae.codes import Codes
from melograft.engine.generation.vae.network import trained_vae
from melograft.engine.music.take import Brief
from tests.benchmarks.generator.measures import aligned, form, motif, tune_of
from tests.benchmarks.generator.paper_models import HOLD, SIXTEENTH


def product(content, reference):
    return tune_of(transcribe(Graft.of(trained_vae(), content, reference, Brief()).take(1).sheet).bars)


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

    def graft(content, reference):
        written = next(takes)
        return [tuple((SIXTEENTH * i, int(x)) for i, x in enumerate(bar) if 0 < x < HOLD) for bar in written]

    return graft


def unranked(content, reference):
    """One draw a bar, from the content in its own order and with no rule for repeats: the attention alone."""
    job = Graft.of(trained_vae(), content, reference, Brief())
    bars, sung = np.arange(len(job.outline.sung)), np.flatnonzero(job.material.transcript.sung)
    job = replace(job, outline=replace(job.outline, repeats=bars))
    rng = np.random.default_rng(1)
    plan, _ = job.plan(sung[bars % len(sung)], rng)
    writer = Writer(plan, rng)
    for bar in writer.places:
        drawn = writer.proposer.decoded(bar, writer.context_at(bar), 1)
        writer.put(bar, drawn, Codes.of(job.vae, drawn))
    return tune_of(writer.draft.bars)


def without_attention(content, reference):
    """Ranked as usual, but each bar attends evenly to itself and to earlier bars picked at random."""
    job = Graft.of(trained_vae(), content, reference, Brief())
    attention = job.attention
    bar = torch.arange(len(attention.choices))[:, None]
    choices = (torch.rand(attention.choices.shape, generator=torch.Generator().manual_seed(1)) * bar).long()
    choices[:, :1] = bar
    even = attention._replace(choices=choices, mu=attention.mu * 0, log_var=attention.log_var * 0)
    return tune_of(transcribe(replace(job, attention=even).take(1).sheet).bars)
