"""Bars back to notes. What came through keeps its ticks and velocity; what is new is phrased like it."""

import numpy as np

from melograft.engine.arranging.lead_sheet import NEW
from melograft.engine.generation.tokens import bars as tokens
from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.generation.tokens.transcript import Transcript
from melograft.engine.music.grid import BEAT, STEPS
from melograft.engine.music.notes import Ints, Notes


def performed(transcript: Transcript, bars: Bars, lines: Ints, shifts: Ints, timing_bars: Ints) -> Notes:
    """Each bar is played like its `timing_bars` of the content. A note that is the same there keeps its id."""
    bar, step = np.nonzero(bars["pitch"])
    like, pitch = timing_bars[bar], bars["pitch"][bar, step].astype(np.int64)
    steps = tokens.sounding_steps(bars)[bar, step]
    step_ticks = (np.diff(lines) / bars["steps"])[bar]
    onset, end = (lines[bar] + transcript.feel.swinging(x / BEAT) * BEAT * step_ticks for x in (step, step + steps))
    onset += max(transcript.feel.lag, 0)

    played = transcript.notes
    own_steps = tokens.sounding_steps(transcript.bars)
    written = own_steps[transcript.note_bars, transcript.note_steps] * transcript.grid.step_ticks[transcript.note_bars]
    legato = np.median(played.duration / np.maximum(written, 1))
    duration = (end - onset) * np.clip(legato, 0.6, 1)
    lift = (
        np.clip(pitch - np.median(pitch), -8, 8) * 0.6 + 4 * (step % BEAT == 0) + 3 * (step == 0) + 2 * (steps >= BEAT)
    )
    velocity = min(np.median(played.velocity), 116) + lift - 3

    index = np.full((len(transcript.bars), STEPS), -1)
    by_length = np.argsort(played.duration, kind="stable")
    index[transcript.note_bars[by_length], transcript.note_steps[by_length]] = by_length
    match = index[like, step]
    shared = (match >= 0) & (transcript.bars["steps"][like] == bars["steps"][bar])
    onset = np.where(shared, played.onset[match] - transcript.grid.lines[like] + lines[bar], onset)
    duration = np.where(shared & (own_steps[like, step] == steps), played.duration[match], duration)
    velocity = np.where(shared, played.velocity[match], velocity)
    ids = np.where(shared & (transcript.bars["pitch"][like, step] == pitch), played.id[match], NEW)

    onset = np.clip(np.rint(onset), 0, lines[-1] - 1)
    duration = np.clip(np.rint(duration), 1, lines[-1] - onset)
    real = (pitch + shifts[bar]).clip(0, 127)
    return Notes(np.column_stack([onset, duration, real, velocity.clip(1, 127), ids])).as_line()
