"""Loosening a tune's timing, on request."""

from dataclasses import replace

import numpy as np

from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Part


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
