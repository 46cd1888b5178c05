"""Loosening a tune's timing, on request."""

from dataclasses import replace

import numpy as np

from melograft.engine.music.notes import Notes
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Part
from melograft.engine.words.following import followed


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
    earliest = (tune.onset - gaps[chord]).clip(song.bar_lines[bar]).clip(held).clip(max=tune.onset)
    latest = (tune.onset + gaps[chord + 1]).clip(max=song.bar_lines[bar + 1]).clip(max=tune.end) - 1
    drifted = tune.onset + np.rint(drift[chord] * song.ticks_per_quarter / 60).astype(np.int64)
    drifted = drifted.clip(max=latest).clip(earliest)
    onset = np.where(fixed, tune.onset, drifted)
    following = np.append(onset, song.end)[np.searchsorted(tune.onset, tune.end)]
    end = np.where(fixed | (tune.end < following), tune.end, following)
    velocity = (tune.velocity + rng.normal(0, 4, len(tune)) * ~is_kept).clip(1, 127)
    played = tune.replaced(onset=onset, duration=np.maximum(end - onset, 1), velocity=velocity)

    def loosened(part: Part) -> Part:
        others = part.notes[~np.isin(part.notes.id, tune.id)]
        return replace(part, notes=Notes.joined([others, played[np.isin(played.id, part.notes.id)]]))

    return followed(sheet, replace(sheet, song=replace(song, parts=tuple(map(loosened, song.parts)))))
