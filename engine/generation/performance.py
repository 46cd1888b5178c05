"""Bars back to notes. What came through keeps its ticks and velocity; what is new is phrased like it."""

from dataclasses import replace

import numpy as np

from melograft.engine.generation import bars as tokens
from melograft.engine.generation.bars import BEAT, STEPS
from melograft.engine.generation.staging import Staging
from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Part

NEW = -1  # the id of a note that the content does not have


def performed(staging: Staging) -> Notes:
    """The tune, in which a note that is the donor's own in time and pitch has the donor's id."""
    score, bars = staging.content, staging.bars
    bar, step = np.nonzero(bars["pitch"])
    donor, pitch = staging.donors[bar], bars["pitch"][bar, step].astype(np.int64)
    steps = tokens.sounding_steps(bars)[bar, step]
    step_ticks = (np.diff(staging.lines) / bars["steps"])[bar]
    onset, end = (staging.lines[bar] + score.feel.swinging(x / BEAT) * BEAT * step_ticks for x in (step, step + steps))
    onset += max(score.feel.lag, 0)

    played = score.notes
    own_steps = tokens.sounding_steps(score.bars)
    written = own_steps[score.note_bars, score.note_steps] * score.step_ticks[score.note_bars]
    duration = (end - onset) * np.clip(np.median(played.duration / np.maximum(written, 1)), 0.6, 1)
    lift = (
        np.clip(pitch - np.median(pitch), -8, 8) * 0.6 + 4 * (step % BEAT == 0) + 3 * (step == 0) + 2 * (steps >= BEAT)
    )
    velocity = min(np.median(played.velocity), 116) + lift - 3

    index = np.full((len(score.bars), STEPS), -1)
    by_length = np.argsort(played.duration, kind="stable")
    index[score.note_bars[by_length], score.note_steps[by_length]] = by_length
    model = index[donor, step]
    shared = (model >= 0) & (score.bars["steps"][donor] == bars["steps"][bar])
    onset = np.where(shared, played.onset[model] - score.lines[donor] + staging.lines[bar], onset)
    duration = np.where(shared & (own_steps[donor, step] == steps), played.duration[model], duration)
    velocity = np.where(shared, played.velocity[model], velocity)
    ids = np.where(shared & (score.bars["pitch"][donor, step] == pitch), played.id[model], NEW)

    onset = np.clip(np.rint(onset), 0, staging.lines[-1] - 1)
    duration = np.clip(np.rint(duration), 1, staging.lines[-1] - onset)
    real = (pitch + staging.shifts[bar]).clip(0, 127)
    return Notes(np.column_stack([onset, duration, real, velocity.clip(1, 127), ids])).as_line()


def humanised(sheet: Sheet, rng: np.random.Generator, kept: Notes = Notes(), timed: Notes = Notes()) -> Sheet:
    """A player's drift, which carries over from note to note, with a little unevenness of touch.

    `kept` notes stay as they are, and those that start with a `timed` one keep their times.
    """
    song, tune = sheet.song, sheet.tune
    onsets, chord = np.unique(tune.onset, return_inverse=True)
    is_kept = np.isin(tune.id, kept.id)
    fixed = np.isin(tune.onset, [*tune.onset[is_kept], *timed.onset])
    drift = np.convolve(rng.normal(size=len(onsets) + 2), (0.6, 0.6, 0.5), "valid").clip(-2, 2)
    # A note stays in its bar and in its order, and off a locked note before it.
    bar, gaps = song.bar_at(tune.onset), np.diff(onsets, prepend=0, append=song.end) // 2
    held = np.append(0, np.maximum.accumulate(tune.end * fixed))[np.searchsorted(tune.onset, tune.onset)]
    earliest = np.max([song.bar_lines[bar], tune.onset - gaps[chord], np.minimum(held, tune.onset)], 0)
    latest = np.min([song.bar_lines[bar + 1], tune.onset + gaps[chord + 1], tune.end], 0) - 1
    drifted = tune.onset + np.rint(drift[chord] * song.ticks_per_quarter / 60).astype(np.int64)
    onset = np.where(fixed, tune.onset, drifted.clip(earliest, np.maximum(latest, tune.onset)))
    following = np.searchsorted(tune.onset, tune.end)
    end = np.where(fixed, tune.end, np.minimum(tune.end, np.append(onset, song.end)[following]))
    velocity = np.where(is_kept, tune.velocity, np.clip(tune.velocity + rng.normal(0, 4, len(tune)), 1, 127))
    played = tune.replaced(onset=onset, duration=np.maximum(end - onset, 1), velocity=velocity)

    def loosened(part: Part) -> Part:
        others = part.notes[~np.isin(part.notes.id, tune.id)]
        return replace(part, notes=Notes.joined([others, played[np.isin(played.id, part.notes.id)]]))

    return replace(sheet, song=replace(song, parts=tuple(map(loosened, song.parts))))
