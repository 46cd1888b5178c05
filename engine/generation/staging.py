"""Where a finished draft stands in real time and pitch: what the tune, the backing and the accompaniment all need."""

from dataclasses import dataclass

import numpy as np

from melograft.engine.generation import bars as tokens
from melograft.engine.generation.bars import BEAT, CHORD_STEPS, Bars
from melograft.engine.generation.chart import BarChords, chord_spans, transposed, triad
from melograft.engine.generation.score import Score
from melograft.engine.music.harmony import Harmony, Key, KeySpan
from melograft.engine.music.notes import Flags, Ints
from melograft.engine.music.take import Progression
from melograft.engine.music.time import MetreChange, TempoChange, Timeline


@dataclass(frozen=True)
class Staging:
    """Each array has an entry for each bar of the take."""

    content: Score
    bars: Bars
    lines: Ints
    timeline: Timeline
    shifts: Ints  # from the model's pitches to the tune's
    chart: Progression
    harmony: Harmony
    donors: Ints  # the content's bar whose timing and touch a bar's notes take, where they fall as its do
    unchanged: Flags  # the bar has its home's own tune
    last_chord: int | None = None  # the tick from which the band holds its final chord


def staged(
    content: Score, bars: Bars, repeats: Ints, given: dict[int, BarChords], key: Key, shift: int, cadence: int | None
) -> Staging:
    """A graft, in one key and tempo. From the last note of the bar `cadence`, the harmony comes home."""
    lines, timeline = _timeline(content, bars)
    chart = [
        given.get(bar) or transposed(content.chart[home], shift - int(content.shifts[home]))
        for bar, home in enumerate(bars["home"].tolist())
    ]
    last_chord = None
    if cadence is not None:
        split, step = int(bars["split"][cadence]), int(tokens.last_step(bars[cadence]))
        arrival = (0 if step < split - BEAT // 2 else max(split, step // BEAT * BEAT)) // CHORD_STEPS
        # An outro ends on the tonic too.
        for bar, slot in ({len(bars) - 1: 0} | {cadence: arrival}).items():
            chart[bar] = (*chart[bar][:slot], *[triad(key, 0)] * (len(chart[bar]) - slot))
        slot = arrival if cadence == len(bars) - 1 else 0
        last_chord = int(lines[-2] + (lines[-1] - lines[-2]) * slot // len(chart[-1]))
    harmony = Harmony((KeySpan(0, int(lines[-1]), key),), chord_spans(chart, lines))

    count = len(content.bars)
    unchanged = tokens.same_notes(bars, content.bars[bars["home"]])
    copied = tokens.first_equals(np.concatenate([content.bars["pitch"], bars["pitch"]]))[count:]
    donors = np.where(unchanged | (copied >= count), bars["home"], copied)[repeats]
    shifts = np.full(len(bars), shift)
    return Staging(content, bars, lines, timeline, shifts, tuple(chart), harmony, donors, unchanged, last_chord)


def _timeline(content: Score, bars: Bars) -> tuple[Ints, Timeline]:
    """Each bar is as long as the content's first of its kind, and in that one's metre."""
    grids = (np.append(content.bars[field], bars[field]) for field in ("steps", "compound"))
    models = tokens.first_equals(*grids)[len(content.bars) :]
    lines = np.append(0, np.cumsum(np.diff(content.lines)[models]))
    song, metres = content.sheet.song, list[MetreChange]()
    for tick, metre in zip(lines.tolist(), map(content.metre_at, models.tolist()), strict=False):
        # A bar that the content cut short is ended here too by stating the metre again.
        if (
            not metres
            or metre != metres[-1].metre
            or (tick - metres[-1].tick) % metre.bar_ticks(song.ticks_per_quarter)
        ):
            metres.append(MetreChange(tick, metre))
    return lines, Timeline(song.ticks_per_quarter, tuple(metres), (TempoChange(0, song.bpm),))
