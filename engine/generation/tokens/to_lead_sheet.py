"""A graft's finished bars in real time and pitch, as a lead sheet."""

import numpy as np

from melograft.engine.arranging.lead_sheet import LeadSheet
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.generation.tokens.performance import performed
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.chart import CHORD_STEPS, chord_spans
from melograft.engine.music.form import Form
from melograft.engine.music.grid import BEAT, Grid
from melograft.engine.music.harmony import Harmony, Key, KeySpan
from melograft.engine.music.notes import Ints
from melograft.engine.music.take import Progression
from melograft.engine.music.time import MetreChange, TempoChange, Timeline


def grafted_lead_sheet(
    content: Transcript,
    bars: Bars,
    backing_bars: Ints,
    timing_bars: Ints,
    form: Form,
    chords: Progression,
    key: Key,
    shift: int,
    cadence: int | None,
) -> LeadSheet:
    """In one key and tempo. From the last note of the bar `cadence`, that bar's last chord is held."""
    grid, timeline = _timeline(content, bars)
    lines = grid.lines
    chart = list(chords)
    last_chord = None
    if cadence is not None:
        split, step = int(bars["split"][cadence]), int(tokens.last_step(bars[cadence]))
        arrival = (0 if step < split - BEAT // 2 else max(split, step // BEAT * BEAT)) // CHORD_STEPS
        # An outro ends on the tonic too.
        for bar, slot in ({len(bars) - 1: 0} | {cadence: arrival}).items():
            chart[bar] = (*chart[bar][:slot], *[chords[cadence][-1]] * (len(chart[bar]) - slot))
        slot = arrival if cadence == len(bars) - 1 else 0
        last_chord = int(lines[-2] + (lines[-1] - lines[-2]) * slot // len(chart[-1]))
    harmony = Harmony((KeySpan(0, int(lines[-1]), key),), chord_spans(chart, lines))

    shifts = np.full(len(bars), shift)
    tune = performed(content, bars, lines, shifts, timing_bars)
    transpositions, same_tune = (
        shifts - content.shifts[backing_bars],
        tokens.same_notes(bars, content.bars[backing_bars]),
    )
    return LeadSheet(
        timeline,
        grid,
        content.feel,
        tune,
        tuple(chart),
        harmony,
        form,
        backing_bars,
        transpositions,
        same_tune,
        last_chord,
    )


def timing_bars_for(content: Transcript, bars: Bars, backing_bars: Ints, repeats: Ints) -> Ints:
    """The content's bar whose timing and touch each bar takes: the one that it copies, or else the one under it."""
    count = len(content.bars)
    copied = tokens.first_equals(np.concatenate([content.bars["pitch"], bars["pitch"]]))[count:]
    same_tune = tokens.same_notes(bars, content.bars[backing_bars])
    return np.asarray(np.where(same_tune | (copied >= count), backing_bars, copied)[repeats])


def _timeline(content: Transcript, bars: Bars) -> tuple[Grid, Timeline]:
    """Each bar is as long as the content's first of its kind, and in that one's metre."""
    grids = (np.append(content.bars[field], bars[field]) for field in ("steps", "compound"))
    firsts = tokens.first_equals(*grids)[len(content.bars) :]
    grid = content.grid.laid_out(firsts)
    song, metres = content.sheet.song, list[MetreChange]()
    for tick, metre in zip(grid.lines.tolist(), map(content.metre_at, firsts.tolist()), strict=False):
        # A bar that the content cut short is ended here too by stating the metre again.
        if (
            not metres
            or metre != metres[-1].metre
            or (tick - metres[-1].tick) % metre.bar_ticks(song.ticks_per_quarter)
        ):
            metres.append(MetreChange(tick, metre))
    return grid, Timeline(song.ticks_per_quarter, tuple(metres), (TempoChange(0, song.bpm),))
