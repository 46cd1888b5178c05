"""What the phrase network sees: each bar's tune and chords, and how alike any two bars are."""

from typing import NamedTuple

import numpy as np

from melograft.engine.analysis.harmony.written_chords import sound_of
from melograft.engine.analysis.timing.note_grid import placed, unit_rows
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Floats, Ints, Notes
from melograft.engine.music.song import Song

BAR_FEATURES, LIKENESSES = 88, 5


class BarViews(NamedTuple):
    features: Floats  # (bars, BAR_FEATURES)
    # Vectors as in `timing/note_grid.py`. Pitches count from the tonic, so that a chorus is the same a step higher.
    notes: Floats
    lines: Floats
    shapes: Floats
    rhythms: Floats
    chords: Floats

    def likenesses(self, bars: slice) -> Floats:
        """(LIKENESSES, bars, bars)"""
        return np.stack([view[bars] @ view[bars].T for view in self[1:]])


def bar_views(song: Song, tune: Notes, harmony: Harmony) -> BarViews:
    lines, count = song.bar_lines, song.bar_count
    key_index = np.searchsorted([span.start for span in harmony.keys], (lines[:-1] + lines[1:]) // 2, "right") - 1
    tonic, minor = np.array([(key.major_tonic, key.minor) for _, _, key in harmony.keys])[key_index].T
    # Counted from the main key, so that moving every pitch changes nothing and a step up stays a step up.
    shift = harmony.key.major_tonic + (tonic - harmony.key.major_tonic + 6) % 12 - 6
    grid = placed(song, tune)
    grid = grid._replace(pitch=grid.pitch - shift[grid.bar])
    roots, tones, changes = _chords_by_quarter_bar(song, harmony, tonic)

    lengths = np.diff(lines)
    usual = song.metre.bar_ticks(song.ticks_per_quarter)
    columns = [
        _tune_features(song, tune.as_line(), tonic),
        np.eye(13)[roots[:, 0], :12],
        np.eye(13)[roots[:, -1], :12],
        changes,
        minor,
        np.diff(key_index, prepend=key_index[0]) != 0,
        lengths != usual,
        np.full(count, song.metre.numerator % 3 == 0),
    ]
    features = np.column_stack(columns).astype(np.float32)
    return BarViews(features, grid.notes(), grid.lines(), grid.shapes(), grid.rhythms(), unit_rows(tones))


def _chords_by_quarter_bar(song: Song, harmony: Harmony, tonic: Ints) -> tuple[Ints, Floats, Floats]:
    """Roots (12 for none) and tones from the tonic, and whether the chord is new, in four parts of each bar."""
    ticks = song.bar_lines[:-1, None] + np.diff(song.bar_lines)[:, None] * np.arange(1, 8, 2) // 8
    rows = [(-1, -1, 0, 0), *((start, end, chord.root, sound_of(chord)[0]) for start, end, chord in harmony.chords)]
    table = np.array(rows)
    _, end, root, bits = np.moveaxis(table[np.searchsorted(table[:, 0], ticks, "right") - 1], -1, 0)
    bits = bits * (ticks < end)
    roots = np.where(bits > 0, (root - tonic[:, None]) % 12, 12)
    tones = (bits[..., None] >> (np.arange(12) + tonic[:, None, None]) % 12 & 1) + np.eye(13)[roots, :12]
    changes = np.diff(bits.ravel(), prepend=0).reshape(bits.shape) != 0
    return roots, tones.astype(np.float32), changes.astype(np.float32)


def _tune_features(song: Song, line: Notes, tonic: Ints) -> Floats:
    """Time is counted in sixteenths of a bar, whatever the metre."""
    count = song.bar_count
    struck, sounding = np.zeros(16 * count), np.zeros(16 * count + 1)
    waits, rests, heights, degrees = *np.zeros((3, 4 * count)), np.zeros((count, 12))
    if len(line):
        start, end = (np.interp(t, song.bar_lines, 16 * np.arange(count + 1)) for t in (line.onset, line.end))
        place = np.rint(start).astype(int).clip(max=16 * count - 1)
        struck[place] = 1
        np.add.at(sounding, place, 1)
        released = np.rint(end).astype(int).clip(place + 1)
        np.add.at(sounding, released, -1)
        since, until = np.diff(start, prepend=-64), np.diff(start, append=start[-1] + 64)
        np.maximum.at(waits, place // 4, np.log1p(since.clip(0, 64)) / 2)
        np.maximum.at(rests, place // 4, np.log1p(until.clip(0, 64)) / 2)
        np.add.at(heights, place // 4, (line.pitch - line.pitch.mean()) / 6)
        heights /= np.maximum(np.bincount(place // 4, minlength=4 * count), 1)
        closing = np.diff(place // 16, append=count) > 0
        bars = place[closing] // 16
        degrees[bars, (line.pitch[closing] - tonic[bars]) % 12] = 1
    parts = (struck, sounding.cumsum()[:-1] > 0, waits, rests, heights, degrees)
    return np.column_stack([part.reshape(count, -1) for part in parts])
